"""Answers that stand in the place of the page."""

import re

from sourcefold.model import SourceError

BOT_CHECK = re.compile(
    r"<title>\s*(?:just a moment|attention required|access denied|client challenge|robot check|captcha"
    r"|security check|before you continue|pardon our interruption|one more step)"
    r"\W*(?:cloudflare|to \w+)?\W*</"
    r"|(?:verify|verifying|confirm|prove|making sure) (?:that )?you(?: are|.re) "
    r"(?:a human|human|not a (?:ro)?bot)"
    r"|are you a (?:robot|human)\?|checking (?:your browser|if the site connection is secure)"
    r"|enable javascript and cookies to continue|unusual traffic from your|incapsula incident"
    r"|(?:complete|solve) the (?:captcha|security check)|enable js and disable any ad blocker",
    re.I,
)


def bot_check() -> SourceError:
    return SourceError("challenge", "the site answered with a bot check or a CAPTCHA; open it in a browser")
