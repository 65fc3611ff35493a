"""An outside agent on the official MCP client, with any OpenAI-compatible model.

    pip install mcp
    MODEL=llama3.1 OPENAI_BASE_URL=http://127.0.0.1:11434/v1 gatewright run --exec "python agent.py" --label my-agent
"""

import asyncio
import json
import os
import sys
import urllib.request

from mcp import ClientSession
from mcp.client.streamable_http import streamablehttp_client

PROVIDER_FAULT = 75  # Leaves the episode unscored, so that an outage is no failure.


def ask(messages, tools):
    request = urllib.request.Request(
        os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions",
        json.dumps({"model": os.environ["MODEL"], "messages": messages, "tools": tools}).encode(),
        {"content-type": "application/json", "authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "none")},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


async def play(session):
    tools = [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.inputSchema}}
        for t in (await session.list_tools()).tools
    ]
    messages = [{"role": "user", "content": os.environ["GATEWRIGHT_INSTRUCTION"]}]
    while True:
        try:
            reply = ask(messages, tools)
        except OSError:
            return PROVIDER_FAULT
        if not reply.get("tool_calls"):
            return 0
        messages.append({"role": "assistant", "content": reply["content"], "tool_calls": reply["tool_calls"]})
        for call in reply["tool_calls"]:
            name = call["function"]["name"]
            result = await session.call_tool(name, json.loads(call["function"]["arguments"]))
            text = result.content[0].text
            if name == "finish" and not result.isError and "nextPhase" not in json.loads(text):
                return 0
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})


async def main():
    headers = {"authorization": "Bearer " + os.environ["GATEWRIGHT_EPISODE_TOKEN"]}
    async with streamablehttp_client(os.environ["GATEWRIGHT_MCP_URL"], headers) as (read, write, _):
        async with ClientSession(read, write) as session:
            await session.initialize()
            return await play(session)


sys.exit(asyncio.run(main()))
