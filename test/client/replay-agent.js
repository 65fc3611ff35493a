// A scripted outside agent for `run --exec`: it makes the calls in the file that it is given.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const { GATEWRIGHT_MCP_URL, GATEWRIGHT_EPISODE_TOKEN } = process.env;
console.log(
  `Settings: ${Object.keys(process.env)
    .filter((name) => name.startsWith('GATEWRIGHT_'))
    .sort()}`,
);

const client = new Client({ name: 'replay', version: '1.0.0' });
const requestInit = { headers: { authorization: `Bearer ${GATEWRIGHT_EPISODE_TOKEN}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(GATEWRIGHT_MCP_URL), { requestInit }));
for (const call of JSON.parse(readFileSync(process.argv[2], 'utf8'))) {
  await client.callTool({ name: call.tool, arguments: call.arguments });
}
await client.close();
