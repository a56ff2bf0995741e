"""The connection to the Bot API, and what its errors mean for us."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import timedelta

from telegram import Bot
from telegram.error import Forbidden, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from companion.core.config import Telegram, is_loopback
from companion.core.errors import Problem
from companion.jobs.kind import NotNow

BAD_TOKEN = "Telegram rejected the bot token. Get it from @BotFather and run `companion setup`."


@asynccontextmanager
async def open_bot(config: Telegram) -> AsyncIterator[Bot]:
    """Makes no request yet, so it works while Telegram is out of reach."""
    if not (token := config.token and config.token.get_secret_value()):
        raise Problem("No Telegram bot is set up. Run `companion setup`, or set `telegram.token`.")
    options = {"trust_env": not is_loopback(config.api_url)}
    async with (
        HTTPXRequest(read_timeout=20, httpx_kwargs=options) as sending,
        HTTPXRequest(httpx_kwargs=options) as polling,
    ):
        yield Bot(token, f"{config.api_url}/bot", f"{config.api_url}/file/bot", sending, polling)


def retry_wait(error: RetryAfter) -> timedelta:
    assert isinstance(error.retry_after, timedelta)  # See PTB_TIMEDELTA in `companion/__init__.py`.
    return error.retry_after


@contextmanager
def explained() -> Iterator[None]:
    """A request that surely had no effect can wait for as long as it takes. Any other counts as a failure."""
    import httpx

    try:
        yield
    except RetryAfter as error:
        raise NotNow("Telegram asked us to slow down.", retry_wait(error)) from None
    except InvalidToken:
        raise NotNow(BAD_TOKEN) from None
    except Forbidden:
        raise NotNow("the user has blocked the bot, or has not started it.") from None
    except TelegramError as error:
        unsent = isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout)
        if isinstance(error, NetworkError) and unsent:
            raise NotNow("Telegram cannot be reached. Check the connection and `telegram.api_url`.") from None
        raise Problem(f"Telegram did not confirm a request ({error.message}).") from None


async def bot_name(config: Telegram) -> str:
    async with open_bot(config) as bot:
        with explained():
            return str((await bot.get_me()).username)
