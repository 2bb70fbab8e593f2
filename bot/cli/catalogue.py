"""What `--help` says of each command, so that listing them imports none.

Each is a module here, whose `command` is a function, or a Typer if it has commands of its own.
"""

MODULES = {"import": "importing"}  # where the name will not do

PANELS = {
    "Start": {
        "demo": "Paper-trade a simulated season, with no files or keys.",
        "init": "Answer a few questions, and get a config.",
        "import": "Load history from results and odds files.",
        "doctor": "Check the set-up, and say how to fix each fault.",
    },
    "Forecast": {
        "train": "Fit a sport's models.",
        "predict": "Forecast one match, or a file of fixtures.",
        "ratings": "The rating table, or one player's or team's ratings.",
        "tune": "Search for better constants or hyper-parameters.",
    },
    "Test": {
        "evaluate": "Forecast quality, beside the market's.",
        "backtest": "Replay imported history through the bot.",
        "simulate": "The risk of ruin for each Kelly fraction.",
        "replay": "Pass journals or Betfair streams through the bot.",
        "reproduce": "Rerun a thesis, and print its figures beside ours.",
    },
    "Trade": {
        "run": "Trade, on paper unless told otherwise.",
        "picks": "Print the bets to place yourself.",
        "pause": "Place no new bet for a while.",
        "halt": "The kill switch: place no new bet until you resume.",
        "resume": "End a pause, and turn the kill switch off.",
        "names": "Settle the names that the feeds could not place.",
    },
    "Watch": {
        "status": "Whether the bot is working, and whether it has an edge.",
        "report": "Profit and loss for a day or a range.",
        "dashboard": "The link to the dashboard.",
        "why": "Why there was a bet on a match, or was none.",
        "alerts": "Check that Slack works.",
    },
    "Keep the books": {
        "bets": "List, confirm, settle or amend bets.",
        "ledger": "Show balances, move money, and back up the ledger.",
    },
}

# A command shows those that begin with its name.
EXAMPLES = """
demo
demo --seed 7 --dashboard
init
init --mode paper --currency EUR --bankroll 500 --yes
import ~/Downloads/tennis
import E0.csv D1.csv nhl.zip
doctor
doctor --offline --json
train --sport atp
train --sport soccer --until 2022-06-30
predict djokovic nadal --sport atp --surface clay
predict arsenal "man utd" --sport soccer
predict --sport wta --fixtures week.csv --csv forecasts.csv
ratings --sport wta --surface grass --top 30
ratings Arsenal --sport soccer
tune --sport atp --from 2008-01-01 --to 2014-12-31
evaluate --sport atp --from 2021-01-01 --to 2022-12-31
backtest --sport atp --from 2021-01-01 --to 2022-12-31
simulate
simulate --odds 6/4 --edge 0.03 --fractions 0.25,0.5
replay journal/000001.journal --strategy price-only
replay data.tar --strategy mine.py --csv bets.csv
reproduce sipko --no-search
reproduce pereverzeva
run
run --sport soccer --fixtures
run --sport atp --from 2021-01-01 --speed 1e6 --fresh
picks
picks --sport soccer --fixtures
pause
pause 30m
halt
resume
names
names add "Man Utd" "Manchester United"
status
status --check
report
report --day 2022-07-01
report --from 2022-07-01 --to 2022-07-31 --csv july.csv
report --all --html record.html
dashboard
dashboard --new-token
why Arsenal Chelsea
why Nadal --day 2022-06-05 --backtest
alerts test
bets --open
bets list --last 50 --csv bets.csv
bets confirm 12 --stake 15 --odds 6/4
bets decline 12
bets settle 12 won
bets void 12 --note "palpable error"
bets amend 12 --odds 2.45
bets cash-out 12 18.40
ledger balances
ledger deposit 500 --book bet365
ledger withdraw 100 --book betfair
ledger transfer 50 --from bet365 --to pinnacle
ledger reset-drawdown
ledger verify
ledger backup
ledger restore backup.sqlite
ledger export postings.csv
""".strip().splitlines()
FIRST_STEPS = ("demo", "init", "report --help")


def examples(*path: str) -> list[str]:
    return [line for line in EXAMPLES if tuple(line.split()[: len(path)]) == path] if path else list(FIRST_STEPS)


def epilog(*path: str) -> str:
    return "\n".join(["[bold]Examples[/bold]", *(f"  fairline {line}" for line in examples(*path))])
