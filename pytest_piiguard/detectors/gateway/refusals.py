"""Tells whether a gateway's reply with a status of success is its configured refusal all the same."""

import requests

from ...carriers.api_files import CONTENT, Api
from ...errors import DetectorError
from ..policy import Answered, GuardPolicy
from .wire import Received


def refusal_in(
    received: Received, api: Api, response: requests.Response, policy: GuardPolicy
) -> Answered | None:
    """Returns the refusal, or None for an ordinary reply. A stream that broke off with another error raises.

    A refusal may stand in the model's answer, in a field such as `refusal` or `finish_reason`, or in an error
    event. An answer that is one is moved to `received.error`: it is not the provider's, but may quote that.
    """
    status = response.status_code

    def first_refusal(*answers: Answered) -> Answered | None:
        return next((one for one in answers if policy.refusal_in(one)), None)

    if received.error:
        # A stream has sent its status by the time that it is refused, so the error's code or words must tell.
        rules = [one for one in (policy.too_long, policy.blocks) if one and one.status]
        fitting = [one for one in rules if one.message or received.error_code == str(one.status)]
        if refusal := first_refusal(*(Answered.of(received.error, one.status or 0) for one in fitting)):
            return refusal
        raise DetectorError("the gateway's reply broke off with an error that is not its configured refusal")
    if not (policy.blocks or policy.too_long):
        return None
    place = api.file.replies.get(CONTENT, "")
    content, _ = received.at(api, place) or ("", None)
    if refusal := first_refusal(Answered.of(content), Answered.of(content, status)):
        received.take(api, place)
        received.error = content
        return refusal
    answers = [Answered.of(one, code) for one in received.under(api.file.refusals) for code in (0, status)]
    if status != 200:  # a status of the gateway's own, such as Portkey's 246
        answers.append(Answered.of(response.content.decode(errors="replace"), status))
    return first_refusal(*answers)
