"""Invented lines of a historical file."""

import json

DAY = 1_700_000_000_000  # 2023-11-14 22:13:20 UTC, in milliseconds


def definition(*statuses, **changes):
    """Ann (1) v Béa (2), the next day. The runners are listed out of order."""
    named = zip((1, 2), ("Ann", "Béa"), statuses or ("ACTIVE", "ACTIVE"), strict=True)
    runners = [{"id": id, "sortPriority": id, "name": name, "status": status} for id, name, status in named][::-1]
    usual = {"eventTypeId": "2", "marketType": "MATCH_ODDS", "marketTime": "2023-11-15T12:00:00.000Z"}
    return usual | {"status": "CLOSED" if statuses else "OPEN", "inPlay": False, "runners": runners} | changes


def line(seconds, *runners, market="1.1", defined=None, **change):
    change |= {"id": market} | ({"rc": runners} if runners else {}) | ({"marketDefinition": defined} if defined else {})
    return json.dumps({"op": "mcm", "pt": DAY + seconds * 1000, "mc": [change]}, ensure_ascii=False).encode() + b"\n"


def match(*middle, market="1.1", start=0, ending=("WINNER", "LOSER")):
    """12 is offered on Ann at 2.1."""
    ann = {"id": 1, "atb": [[2.0, 500], [2.1, 12]], "atl": [[2.12, 40]]}
    bea = {"id": 2, "atb": [[1.89, 300]], "atl": [[1.91, 70]]}
    opening = line(start, ann, bea, market=market, defined=definition())
    return b"".join([opening, *middle, line(start + 90_000, market=market, defined=definition(*ending))])
