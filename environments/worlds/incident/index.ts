import { defineWorld } from 'gatewright/sdk';
import { baselines } from './baselines.ts';
import { generate } from './generate.ts';
import type { Params, State, Truth } from './model.ts';
import { claims, tools } from './tools.ts';
import { verify } from './verify.ts';

export default defineWorld<State, Truth, Params, unknown>({ generate, tools, claims, verify, baselines });
