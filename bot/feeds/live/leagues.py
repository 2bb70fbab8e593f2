"""What each service calls a soccer league."""

import re
from functools import lru_cache
from typing import NamedTuple

from bot.history.names import plain
from bot.history.teams.divisions import from_code
from models.errors import UserError


class League(NamedTuple):
    name: str
    odds_api: str  # after `soccer_`
    football_data: str = ""
    kalshi: str = ""
    polymarket: str = ""  # its series
    play_offs: tuple[int, ...] = (5, 6)  # the months in which a match under its name may go to extra time


LEAGUES = {
    "ENG1": League("English Premier League", "epl", "PL", "KXEPLGAME", "10188", ()),
    "ENG2": League("English Championship", "efl_champ", "ELC", "KXEFLCHAMPIONSHIPGAME"),
    "ENG3": League("English League 1", "england_league1"),
    "ENG4": League("English League 2", "england_league2"),
    "SCO1": League("Scottish Premiership", "spl"),
    "GER1": League("German Bundesliga", "germany_bundesliga", "BL1", "KXBUNDESLIGAGAME", "10194"),
    "GER2": League("German Bundesliga 2", "germany_bundesliga2"),
    "GER3": League("German 3 Liga", "germany_liga3"),
    "ITA1": League("Italian Serie A", "italy_serie_a", "SA", "KXSERIEAGAME", "10203", ()),
    "ITA2": League("Italian Serie B", "italy_serie_b"),
    "SPA1": League("Spanish La Liga", "spain_la_liga", "PD", "KXLALIGAGAME", "10193", ()),
    "SPA2": League("Spanish Segunda Division", "spain_segunda_division"),
    "FRA1": League("French Ligue 1", "france_ligue_one", "FL1", "KXLIGUE1GAME", "10195"),
    "FRA2": League("French Ligue 2", "france_ligue_two"),
    "HOL1": League("Dutch Eredivisie", "netherlands_eredivisie", "DED", "KXEREDIVISIEGAME", "10286"),
    "POR1": League("Portuguese Primeira Liga", "portugal_primeira_liga", "PPL", "", "10293"),
    "BEL1": League("Belgian Pro League", "belgium_first_div"),
    "TUR1": League("Turkish Super League", "turkey_super_league"),
    "GRE1": League("Greek Super League", "greece_super_league"),
    "BRA1": League("Brazilian Serie A", "brazil_campeonato", "BSA", "KXBRASILEIROGAME", "10285", ()),
    "USA1": League("US MLS", "usa_mls", "", "KXMLSGAME", "10189", (10, 11, 12)),
}
_BY_NAME = {plain(name): division for division, own in LEAGUES.items() for name in (own.name, f"soccer_{own.odds_api}")}
_SQUADS = {
    "women": re.compile(r"\b(w|wfc|wsl|nwsl|womens?|ladies|frauen|femenin[ao]|femminile|feminine?)\b"),
    "youth": re.compile(r"\b(u ?[12]\d|under [12]\d|youth|academy|res|reserves?)\b"),
}
_NO_LEAGUE = re.compile(
    r"\b(\w*cup|\w*copa|\w*coppa|coupe|pokal|taca|beker|trophy|shield|uefa|friendl\w+|pre ?season)\b"
)


@lru_cache(maxsize=4096)
def division_of(league: str) -> str:
    return _BY_NAME.get(plain(league).replace("sky bet ", "")) or from_code(league).division


@lru_cache(maxsize=2**14)
def squads(*names: str) -> frozenset[str]:
    """Which of a club's other sides these names of teams and leagues speak of. None, for the first team."""
    said = " ".join(map(plain, names))
    return frozenset(squad for squad, marks in _SQUADS.items() if marks.search(said))


def is_cup_or_friendly(league: str) -> bool:
    return bool(_NO_LEAGUE.search(plain(league)))


def keys_at(service: str, leagues: tuple[str, ...]) -> dict[str, str]:
    """The service's key for each of the user's leagues, and its division."""
    offered = {division: key for division, own in LEAGUES.items() if (key := getattr(own, service))}
    for league in leagues:
        if division_of(league) not in offered:
            raise UserError(f"[feeds.{service}] has no league {league!r}. Choose from: {', '.join(offered)}.")
    return {offered[division]: division for division in map(division_of, leagues)}
