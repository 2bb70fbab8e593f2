"""The training process: reads a `WalkForward` from stdin, caches its models, and says a line after each."""

import pickle
import sys
from contextlib import suppress

from bot.outage import as_outage
from models.errors import UserError

if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # the bot has gone, and nobody is waiting
        job = pickle.load(sys.stdin.buffer)
        try:
            for cutoff in job.cutoffs:
                job.model(cutoff)
                print("trained", flush=True)
        except (UserError, OSError) as error:
            print(str(as_outage(error) or error).rstrip("."), flush=True)
