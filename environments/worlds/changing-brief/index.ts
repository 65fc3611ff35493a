import { defineWorld } from 'gatewright/sdk';
import { baselines } from './baselines.ts';
import { generate, onPhase } from './generate.ts';
import { tools } from './tools.ts';
import { verify } from './verify.ts';

export default defineWorld({ generate, tools, onPhase, verify, baselines });
