"""What the commands that take `llm:MODEL` share: its options, and what they say of its cost."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from turnhall import limits
from turnhall.cli.output import print_note
from turnhall.cli.settings import CommandT
from turnhall.cli.values import Seconds

if TYPE_CHECKING:
    from turnhall.client.llm.player import LanguageModels

_OPENING_SECONDS = 1.0
"""By then a mistake in the command has been reported."""
_PROGRESS_SECONDS = 10.0


def llm_options(command: CommandT) -> CommandT:
    requests = click.option(
        "--llm-requests",
        type=click.IntRange(1, limits.CONCURRENCY),
        default=limits.LLM_REQUESTS,
        help="With llm: the most requests in flight at once.",
    )
    seconds = click.option(
        "--llm-seconds",
        type=Seconds(0.01, 86_400),
        default=limits.LLM_SECONDS,
        help="With llm: how long one request may take.",
    )
    return requests(seconds(command))


@contextmanager
def open_models(
    specs: Sequence[str], requests: int = limits.LLM_REQUESTS, seconds: float = limits.LLM_SECONDS
) -> Iterator["LanguageModels | None"]:
    """None unless a BOT is a model. However the run ends, what it has used is said."""
    from turnhall.runner.entrants import model_named

    if not any(map(model_named, specs)):
        yield None
        return
    from turnhall.client.llm.endpoint import Endpoint
    from turnhall.client.llm.player import LanguageModels

    with closing(Endpoint(os.environ, requests, seconds)) as endpoint:
        models = LanguageModels(endpoint, requests)
        try:
            yield models
        finally:
            if models.answers:
                print_note(f"In all, {_used(models)}.")


@contextmanager
def telling_progress(models: "LanguageModels | None", played: Callable[[], str]) -> Iterator[None]:
    """A bar would stand still for minutes while money is spent, and is not shown in a log."""
    if models is None:
        yield
        return
    over = threading.Event()

    def tell() -> None:
        if not over.wait(_OPENING_SECONDS):
            print_note(f"Asking {models.endpoint.address}, at most {models.requests} at a time.")
            print_note(f"{played()}. Ctrl-C stops, and shows the results so far.")
        while not over.wait(_PROGRESS_SECONDS):
            print_note(f"{played()}, {_used(models)}")

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _used(models: "LanguageModels") -> str:
    use = models.use
    tokens = f"{use.tokens_in:,} tokens in and {use.tokens_out:,} out"
    return f"answers: {models.answers:,}, retries: {use.retries:,}, defaults: {use.defaults:,}, {tokens}"
