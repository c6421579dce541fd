// Makes the calls of a plan on standard input with an official TypeScript client, and reads only text,
// as a model would. It approves whatever it is asked, and prints a report.
import { readFileSync } from "node:fs";

import * as v2 from "@modelcontextprotocol/client";
import * as v2stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

interface Plan {
  version: string;
  url: string;
  command: string[];
  env: Record<string, string>;
  calls: Call[];
}

interface Connection {
  listTools(): Promise<{ tools: { name: string }[] }>;
  callTool(call: Call): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

const plan = JSON.parse(readFileSync(0, "utf8")) as Plan;
const info = { name: "driver", version: "1" };
const capabilities = { elicitation: { form: {} } };
const command = { command: plan.command[0], args: plan.command.slice(1), env: plan.env };
const asked: string[] = [];

function approve(request: { params: { message: string } }): { action: "accept"; content: Record<string, never> } {
  asked.push(request.params.message);
  return { action: "accept", content: {} };
}

async function connect(): Promise<Connection> {
  if (plan.version < "2026-07-28") {
    const client = new Client(info, { capabilities });
    client.setRequestHandler(ElicitRequestSchema, approve);
    await client.connect(plan.url ? new StreamableHTTPClientTransport(new URL(plan.url)) : new StdioClientTransport(command));
    return client;
  }
  const client = new v2.Client(info, { capabilities, versionNegotiation: { mode: { pin: plan.version } } });
  client.setRequestHandler("elicitation/create", approve);
  await client.connect(plan.url ? new v2.StreamableHTTPClientTransport(new URL(plan.url)) : new v2stdio.StdioClientTransport(command));
  return client;
}

const connection = await connect();
const tools = (await connection.listTools()).tools.map((tool) => tool.name);
const results = [];
for (const call of plan.calls) {
  const result = await connection.callTool(call);
  const blocks = result.content as { type: string; text?: string }[];
  const text = blocks.map((block) => block.text ?? `<${block.type}>`).join("\n");
  results.push({ failed: result.isError === true, text, structured: result.structuredContent !== undefined });
}
await connection.close();
console.log(JSON.stringify({ tools, asked, results }));
