"""Runs the agent with a model that follows the plan on standard input, and prints a report."""

import asyncio
import json
import sys
from collections.abc import Sequence
from typing import Any

from agent import ask
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_mcp_adapters.callbacks import CallbackContext, Callbacks
from langchain_mcp_adapters.sessions import Connection
from mcp.types import ElicitRequestParams, ElicitResult

tools: list[str] = []
asked: list[str] = []


class ScriptedModel(BaseChatModel):
    """Makes its calls in order."""

    calls: list[dict[str, Any]]

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, offered: Sequence[Any], *args: Any, **kwargs: Any) -> "ScriptedModel":  # type: ignore[override]
        tools[:] = [tool.name for tool in offered]
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        if "Read a file before you change it." not in messages[0].text:
            raise ValueError("the tree's instructions did not reach the model")
        turn = sum(isinstance(message, ToolMessage) for message in messages)
        calls = [{"id": str(turn), "name": c["name"], "args": c["arguments"]} for c in self.calls[turn:][:1]]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


def confirmed(question: str) -> bool:
    asked.append(question)
    return True


async def approve(mcp_context: object, params: ElicitRequestParams, context: CallbackContext) -> ElicitResult:
    return ElicitResult(action="accept" if confirmed(params.message) else "decline")


def describe(result: ToolMessage) -> dict[str, Any]:
    text = "\n".join(str(block.get("text", f"<{block['type']}>")) for block in result.content_blocks)
    return {"failed": result.status == "error", "text": text, "structured": result.artifact is not None}


if __name__ == "__main__":
    plan = json.load(sys.stdin)
    command, *args = plan["command"]
    gateway: Connection = {"transport": "stdio", "command": command, "args": args, "env": plan["env"]}
    if plan["url"]:
        gateway = {"transport": "streamable_http", "url": plan["url"]}
    callbacks = Callbacks(on_elicitation=approve)
    messages = asyncio.run(ask(ScriptedModel(calls=plan["calls"]), "Fix the note.", gateway, callbacks))
    results = [describe(message) for message in messages if isinstance(message, ToolMessage)]
    print(json.dumps({"tools": tools, "asked": asked, "results": results}))
