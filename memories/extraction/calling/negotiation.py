"""Finds the best options that an endpoint accepts, by giving up only what it refuses."""

from contextlib import suppress
from typing import Any

from memories.extraction.calling import answers
from memories.extraction.calling.answers import Answer
from memories.extraction.calling.failures import InvalidRequestError
from memories.extraction.calling.options import CHOICES, Options, Schema
from memories.extraction.calling.transport import Transport
from memories.extraction.findings import ExtractionError


class Negotiation:
    def __init__(self, transport: Transport, messages: list[Any], schema: Schema | None) -> None:
        self.transport = transport
        self.schema = schema
        connection = transport.connection
        self.request: dict[str, Any] = {"model": connection.model, "messages": messages}
        if connection.on_behalf_of:
            self.request["user"] = connection.on_behalf_of
        if connection.is_open_webui and connection.model_options:
            self.request["model_options"] = connection.model_options

    def ask(self, options: Options) -> tuple[Answer, Options]:
        """The answer, and the options to start from next time."""
        try:
            return self._send(options), options
        except InvalidRequestError as error:
            if not self.transport.may_repeat or options == self._bare(options):
                raise
            if not error.option:
                return self._find_by_trial(options)
            fallbacks = options.fallbacks(error.option, self.schema)
            if not fallbacks:
                raise
            if error.is_lasting:
                return self.ask(options.but(**{error.option: fallbacks[0]}))
            return self._ask_once_without(error.option, options)

    def _ask_once_without(self, option: str, options: Options) -> tuple[Answer, Options]:
        answer, accepted = self.ask(options.but(**{option: None}))
        if option == "cap_name" and options.is_roomy:
            return answer, accepted  # It would overflow the context with any message.
        return answer, accepted.but(**{option: getattr(options, option)})

    def _find_by_trial(self, options: Options) -> tuple[Answer, Options]:
        """If a request with no option fails too, none was to blame. Else each is put back."""
        accepted = self._bare(options)
        answer = self._send(accepted)
        try:
            for option in CHOICES:
                for value in self._values(option, options)[:-1]:
                    with suppress(InvalidRequestError):
                        another = self._send(accepted.but(**{option: value}))
                        accepted = accepted.but(**{option: value})
                        if not answer.is_whole:
                            answer = another
                        break
        except ExtractionError:
            return answer, options  # An outage or the deadline cut the trial short.
        return answer, accepted

    def _bare(self, options: Options) -> Options:
        return options.but(**{option: self._values(option, options)[-1] for option in CHOICES})

    def _values(self, option: str, options: Options) -> list[Any]:
        return [getattr(options, option), *options.fallbacks(option, self.schema)]

    def _send(self, options: Options) -> Answer:
        return answers.read(self.transport.post(self.request | options.fields(self.schema)))
