"""What each fake service answers. The shapes follow the services' own, and the data is invented."""

import json
from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

from aiohttp.web import json_response

from bot.feeds.live.services.nhl import TEAMS

OVER = ("finished", "retired", "walkover", "cancelled")
TOURS = {"265": ("Atp Singles", "atp"), "266": ("Wta Singles", "wta"), "267": ("Atp Doubles", "doubles")}
SERIES = {"KXATPMATCH": "atp", "KXWTAMATCH": "wta", "KXNHLGAME": "hockey", "KXEPLGAME": "soccer"}


def iso(moment):
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def outcomes(fake, game, service, figures, draw):
    home, away = game.names(service)
    pairs = list(zip((home, draw, away) if len(figures) == 3 else (home, away), figures, strict=True))
    return pairs[::-1] if fake.reverse else pairs


def final(game):
    """With every goal, as soccer services count them."""
    return [sum(goals) for goals in zip(*filter(None, (game.score, game.extra, game.shootout)), strict=True)]


def sport_key(game):
    tennis = f"tennis_{game.sport}_{game.tournament.lower().replace(' ', '_')}"
    return {"soccer": "soccer_epl", "hockey": "icehockey_nhl"}.get(game.sport, tennis)


async def odds_api(fake, request, path, keys):
    def reply(body, cost=0, status=200):
        fake.used += cost
        counts = {"remaining": fake.credits - fake.used, "used": fake.used, "last": cost}
        return json_response(body, status=status, headers={f"x-requests-{name}": str(n) for name, n in counts.items()})

    def event(game):
        home, away = game.names("odds_api")
        return {"id": f"{game.number:032x}", "commence_time": iso(game.starts_at), "home_team": home, "away_team": away}

    def bookmaker(game, book):
        markets = [
            {
                "key": key,
                "last_update": iso(game.frozen.get(book) or fake.now()),
                "outcomes": [{"name": n, "price": p} for n, p in outcomes(fake, game, "odds_api", own[book], "Draw")],
            }
            for key, own in (("h2h_lay", game.lays), ("h2h", game.books))
            if book in own
        ]
        return {"key": book, "title": book.title(), "last_update": iso(fake.now()), "markets": markets}

    def scores(game):
        found = (
            [{"name": n, "score": str(goals)} for n, goals in outcomes(fake, game, "odds_api", final(game), "")]
            if game.score
            else None
        )
        return {"completed": game.state == "finished", "scores": found}

    query = request.query
    if query.get("apiKey") != keys["ODDS_API_KEY"]:
        return json_response({"message": "API key is not valid", "error_code": "INVALID_KEY"}, status=401)
    titles = {"soccer_epl": "EPL", "icehockey_nhl": "NHL", "basketball_nba": "NBA"}
    titles = {sport_key(game): f"{game.sport.upper()} {game.tournament}" for game in fake.games} | titles
    if path == ["v4", "sports"]:
        return reply(
            [{"key": key, "title": title, "active": True, "has_outrights": False} for key, title in titles.items()]
        )
    if path[2] not in titles:
        return reply({"message": "Unknown sport", "error_code": "UNKNOWN_SPORT"}, status=404)
    games = [game for game in fake.games if sport_key(game) == path[2]]
    unfinished = [game for game in games if game.state not in OVER]
    if path[3] == "events":
        return reply([event(game) for game in unfinished])
    if path[3] == "scores":
        cost, since = 1 + ("daysFrom" in query), fake.now() - timedelta(int(query.get("daysFrom", 0)))
        body = [event(game) | scores(game) for game in games if game.starts_at >= since]
    elif query.get("markets", "h2h") != "h2h" or not (query.get("regions") or query.get("bookmakers")):
        return reply({"message": "Invalid market", "error_code": "INVALID_MARKET"}, status=422)
    else:
        cost = len(query.get("regions", "").split(",")) * bool(unfinished)
        body = [event(game) | {"bookmakers": [bookmaker(game, book) for book in game.books]} for game in unfinished]
    if fake.used + cost > fake.credits:
        return reply({"message": "Usage quota has been reached", "error_code": "OUT_OF_USAGE_CREDITS"}, status=401)
    return reply(body, cost)


async def nhl(fake, request, path, keys):
    def team(name, goals):
        place, _, common = name.rpartition(" ")
        abbrev = next((code for code, own in TEAMS.items() if own == name), "XXX")
        return {"abbrev": abbrev, "placeName": {"default": place}, "commonName": {"default": common}} | goals

    def listed(game):
        over = game.state == "finished"
        home, away = map(team, game.names("nhl"), [{"score": n} for n in final(game)] if over else [{}, {}])
        return {
            "id": 2000020000 + game.number,
            "gameType": 2,
            "startTimeUTC": iso(game.starts_at),
            "gameState": "OFF" if over else "LIVE" if game.state == "playing" else "FUT",
            "gameScheduleState": {"cancelled": "CNCL", "postponed": "PPD"}.get(game.state, "OK"),
            "homeTeam": home,
            "awayTeam": away,
        } | (
            {"gameOutcome": {"lastPeriodType": "SO" if game.shootout else "OT" if game.extra else "REG"}}
            if over
            else {}
        )

    games = [game for game in fake.games if game.sport == "hockey"]
    days = [date.fromisoformat(path[1]) + timedelta(day) for day in range(7)]
    on = {
        day: [own for own in games if own.starts_at.astimezone(ZoneInfo("America/New_York")).date() == day]
        for day in days
    }
    return json_response({"gameWeek": [{"date": str(day), "games": list(map(listed, own))} for day, own in on.items()]})


async def football_data(fake, request, path, keys):
    def sides(goals):
        return dict(zip(("home", "away"), goals or (None, None), strict=True))

    def listed(game):
        duration = "PENALTY_SHOOTOUT" if game.shootout else "EXTRA_TIME" if game.extra else "REGULAR"
        score = {"duration": duration, "fullTime": sides(game.score and final(game)), "halfTime": sides(())}
        status = {"listed": "TIMED", "playing": "IN_PLAY", "walkover": "AWARDED"}.get(game.state, game.state.upper())
        home, away = ({"name": name} for name in game.names("football_data"))
        score |= {} if duration == "REGULAR" else {"regularTime": sides(game.score)}
        return {
            "id": game.number,
            "utcDate": iso(game.starts_at),
            "status": status,
            "homeTeam": home,
            "awayTeam": away,
            "score": score,
        }

    if request.headers.get("X-Auth-Token") != keys["FOOTBALL_DATA_KEY"]:
        return json_response({"message": "Your API token is invalid.", "errorCode": 400}, status=400)
    if path[1] != "PL":
        return json_response({"message": "The resource is restricted.", "errorCode": 403}, status=403)
    first, end = request.query.get("dateFrom", ""), request.query.get("dateTo", "")
    games = [game for game in fake.games if game.sport == "soccer" and first <= iso(game.starts_at)[:10] < end]
    return json_response({"matches": list(map(listed, games))})


async def api_tennis(fake, request, path, keys):
    def listed(game):
        start, order = game.starts_at.astimezone(zone), (1, 0) if fake.reverse else (0, 1)
        names = [f"{name[0]}. {name.partition(' ')[2]}" for name in (game.home, game.away)]
        first, second = (game.spellings.get("api_tennis", names)[side] for side in order)
        status = {"listed": "", "playing": "Set 1", "walkover": "Walk Over"}.get(game.state, game.state.title())
        counts = {"1st Serve Points Won": (30, 40), "2nd serve points won": (11, 22), "Break Points Saved": (3, 5)}
        return {
            "event_key": game.number,
            "event_date": f"{start:%Y-%m-%d}",
            "event_time": f"{start:%H:%M}",
            "event_first_player": first,
            "event_second_player": second,
            "first_player_key": order[0],
            "second_player_key": order[1],
            "event_status": status,
            "event_live": str(int(game.state == "playing")),
            "event_winner": ("First Player", "Second Player")[order[game.winner]] if game.state in OVER[:3] else None,
            "tournament_name": game.tournament,
            "scores": [{"score_first": str(own[order[0]]), "score_second": str(own[order[1]])} for own in game.score],
            "statistics": [
                {
                    "player_key": side,
                    "stat_period": period,
                    "stat_name": name,
                    "stat_won": won // share - side,
                    "stat_total": total // share,
                }
                for side in (order if game.state == "finished" else ())
                for period, share in (("match", 1), ("set1", 2))
                for name, (won, total) in counts.items()
            ],
        }

    query = request.query
    if query.get("APIkey") != keys["API_TENNIS_KEY"]:
        return json_response({"error": "1", "result": [{"cod": 1004, "msg": f"Wrong key {query.get('APIkey')}"}]})
    if query["method"] == "get_events":
        kinds = [{"event_type_key": key, "event_type_type": name} for key, (name, _) in TOURS.items()]
        return json_response({"success": 1, "result": kinds})
    zone, tour = ZoneInfo(query.get("timezone", "Europe/Berlin")), TOURS[query["event_type_key"]][1]
    games = [listed(game) for game in fake.games if game.sport == tour]
    games = [own for own in games if query["date_start"] <= own["event_date"] <= query["date_stop"]]
    return json_response({"success": 1} | ({"result": games} if games else {}))


async def kalshi(fake, request, path, keys):
    if path[0] == "series":
        return json_response({"series": {"ticker": path[1], "fee_type": "quadratic", "fee_multiplier": 1}})
    series, first = request.query.get("series_ticker"), int(request.query.get("cursor", 0))
    markets = [
        {
            "event_ticker": f"{series}-{game.number}",
            "yes_sub_title": name,
            "status": "active",
            "yes_bid_dollars": f"{bid:.4f}",
            "yes_ask_dollars": f"{ask:.4f}",
            "expected_expiration_time": iso(game.starts_at + timedelta(hours=3)),
            "close_time": iso(game.starts_at + timedelta(days=14)),
        }
        for game in fake.games
        if game.contracts and game.sport == SERIES.get(series) and game.state not in OVER
        for name, (bid, ask) in outcomes(fake, game, "kalshi", game.contracts, "Tie")
    ]
    end = first + fake.kalshi_page
    return json_response({"markets": markets[first:end], "cursor": str(end) * (len(markets) > end)})


async def polymarket(fake, request, path, keys):
    def tokens(game):
        draw = f"Draw ({game.home} vs. {game.away})"
        return {
            f"{game.number}-{name}": (name, own)
            for name, own in outcomes(fake, game, "polymarket", game.contracts, draw)
        }

    def event(game):
        own = {token: name for token, (name, _) in tokens(game).items()}
        kinds = [(name, ["Yes", "No"], [token, f"no-{token}"]) for token, name in own.items()]
        markets = [
            {
                "sportsMarketType": "moneyline",
                "groupItemTitle": title,
                "outcomes": json.dumps(names),
                "clobTokenIds": json.dumps(ids),
                "gameStartTime": f"{game.starts_at.astimezone(UTC):%Y-%m-%d %H:%M:%S}+00",
                "feesEnabled": True,
                "feeSchedule": {"rate": 0.05, "exponent": 1},
            }
            for title, names, ids in (kinds if len(own) == 3 else [("", [*own.values()], [*own])])
        ]
        markets.append(markets[0] | {"sportsMarketType": "totals", "outcomes": '["Over", "Under"]'})
        title = f"{game.tournament}: {game.home} vs {game.away}"
        return {
            "slug": f"{game.sport}-{game.number}",
            "title": title,
            "live": game.state == "playing",
            "markets": markets,
        }

    def levels(best, step):
        return [{"price": f"{best + step * depth:.2f}", "size": "100"} for depth in (2, 1, 0)]

    games, query = [game for game in fake.games if game.contracts and game.state not in OVER], request.query
    if path == ["books"]:
        books = {token: own for game in games for token, (_, own) in tokens(game).items()}
        wanted = [
            (own["token_id"], *books[own["token_id"]]) for own in await request.json() if own["token_id"] in books
        ]
        return json_response(
            [{"asset_id": token, "bids": levels(bid, -0.01), "asks": levels(ask, 0.01)} for token, bid, ask in wanted]
        )
    sports = {"tennis": ("atp", "wta"), "nhl": ("hockey",), "10188": ("soccer",)}
    events = [
        event(game) for game in games if game.sport in sports.get(query.get("tag_slug") or query.get("series_id"), ())
    ]
    return json_response(events[int(query.get("offset", 0)) :][: int(query["limit"])])
