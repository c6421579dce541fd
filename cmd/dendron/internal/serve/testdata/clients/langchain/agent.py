"""A LangChain agent whose tools come from `dendron serve`."""

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_mcp_adapters.callbacks import Callbacks
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.sessions import Connection
from langchain_mcp_adapters.tools import load_mcp_tools


async def ask(model: BaseChatModel, task: str, gateway: Connection, callbacks: Callbacks) -> list[BaseMessage]:
    client = MultiServerMCPClient({"desk": gateway}, callbacks=callbacks)
    async with client.session("desk", auto_initialize=False) as session:
        instructions = (await session.initialize()).instructions
        agent = create_agent(model, await load_mcp_tools(session), system_prompt=instructions)
        state = await agent.ainvoke({"messages": [{"role": "user", "content": task}]})
    return list(state["messages"])
