"""Invented leagues, written out in each publisher's layout."""

import csv
import json
import random
from datetime import date, timedelta
from typing import NamedTuple

TOWNS = ("Ashby", "Brimley", "Corfe", "Dunmow", "Epworth", "Frome")
FAIR = {"PSH": 2.0, "PSD": 3.9, "PSA": 3.9}


class Game(NamedTuple):
    day: date
    home: str
    away: str
    goals: tuple = ("", "")


def season(year=2020, teams=TOWNS, seed=1):
    """Everyone hosts everyone twice, on Saturdays from August."""
    draw, day = random.Random(seed + year), date(year, 8, 8)
    day += timedelta((5 - day.weekday()) % 7)
    order, games = list(teams), []
    for week in range(4 * (len(teams) - 1)):
        for one, other in zip(order[: len(order) // 2], order[::-1], strict=False):
            home, away = (one, other) if week % 2 else (other, one)
            games.append(Game(day + timedelta(weeks=week), home, away, (draw.randrange(5), draw.randrange(4))))
        order.insert(1, order.pop())
    return games


def respelt(games, names):
    return [game._replace(home=names.get(game.home, game.home), away=names.get(game.away, game.away)) for game in games]


def write(path, rows, header=True):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        if header:
            writer.writeheader()
        writer.writerows(rows)
    return path


def football_data(path, games, div="E0", **more):
    """Games with no goals make a file of fixtures."""
    rows = [
        {"Div": div, "Date": f"{game.day:%d/%m/%Y}", "HomeTeam": game.home, "AwayTeam": game.away}
        | (dict(zip(("FTHG", "FTAG"), game.goals, strict=True)) if game.goals != ("", "") else {})
        | more
        for game in games
    ]
    return write(path, rows)


def challenge_rows(games, league="ENG1"):
    return [
        {"Sea": game.day.year - (game.day.month < 7), "Lge": league, "Date": f"{game.day:%d/%m/%Y}"}
        | {"HT": game.home, "AT": game.away, "HS": game.goals[0], "AS": game.goals[1]}
        | {"GD": (lead := game.goals[0] - game.goals[1]), "WDL": "W" if lead > 0 else "L" if lead else "D"}
        for game in games
    ]


def thesis(path, games, league="GER1", dated=True):
    rows = challenge_rows(games, league)
    days = [f"{game.day:%d-%m-%y}" if dated else "00:00.0" for game in games]
    return write(path, [row | {"Date": day, "Country": "X"} for row, day in zip(rows, days, strict=True)], header=False)


def openfootball(path, games, title="English Premier League 2020/21"):
    matches = [
        {
            "round": "Matchday",
            "date": str(game.day),
            "team1": game.home,
            "team2": game.away,
            "score": {"ft": game.goals},
        }
        for game in games
    ]
    path.write_text(json.dumps({"name": title, "matches": matches}))
    return path


def plain(path, games, league="NHL", **more):
    rows = [
        {"date": game.day, "league": league, "home": game.home, "away": game.away}
        | dict(zip(("home_goals", "away_goals"), game.goals, strict=True))
        | more
        for game in games
    ]
    return write(path, rows)


def nhl_workbook(path, *games):
    """Each game is its date, then for the visitor and the host: name, three periods, final, open and close."""
    lines = ["Date,Rot,VH,Team,1st,2nd,3rd,Final,Open,Close,Open OU,,Close OU,"]
    for day, away, home in games:
        lines += [f"{day},1,V,{away},5.5,-110,6,-150", f"{day},2,H,{home},5.5,-110,6,130"]
    path.write_text("\n".join(lines))
    return path
