"""The figures that Pereverzeva published, to print beside ours. No forecast is made from them."""

ONE, CHOSEN, ALL, NHL = "GER1", "Chosen", "All", "NHL"
ANN, GNN, WEIGHTED_ANN, WEIGHTED_GNN = "ANN", "GNN", "Weighted ANN", "Weighted GNN"
GCN, CHEBYSHEV = "GCNConv", "ChebConv"
ELO, BOOSTED, HOME, MARKET = "Elo", "Trees", "Always home", "Market"

SIZES = {ONE: (5_202, 36), ALL: (216_743, 1_951), NHL: (23_968, 33)}  # matches and teams

_SOCCER_RATES = {ANN: 0.0001, GNN: 0.0001}
RATES = {ONE: {ANN: 0.001, GNN: 0.001}, CHOSEN: _SOCCER_RATES, ALL: _SOCCER_RATES, NHL: {ANN: 0.00001, GNN: 0.0001}}

ACCURACY = {  # per cent, in Tables 5.1, 5.4 and 5.5
    ONE: {ANN: 49.62, GNN: 52.31, WEIGHTED_ANN: 44.83, WEIGHTED_GNN: 49.68, GCN: 51.96, CHEBYSHEV: 52.02},
    CHOSEN: {ANN: 48.94, GNN: 49.26},
    ALL: {ANN: 45.53, GNN: 46.40, WEIGHTED_ANN: 42.59, WEIGHTED_GNN: 45.61, GCN: 46.00, CHEBYSHEV: 46.19},
    NHL: {ANN: 42.22, GNN: 44.93, WEIGHTED_ANN: 40.82, WEIGHTED_GNN: 41.83, GCN: 43.96, CHEBYSHEV: 44.53},
}

# Table 5.3, with a row for what happened and a column for what was picked, both as (a, draw, b)
CONFUSION = {GNN: ((205, 1, 36), (80, 6, 39), (85, 2, 67)), WEIGHTED_GNN: ((130, 50, 61), (44, 29, 52), (56, 30, 68))}

FIXED = {10: 51.92, 15: 46.15, 20: 45.67}  # Table 5.6, by the test set's percentage of the matches

RPS = {GNN: 0.2176, ELO: 0.2362}  # in her conclusion, for soccer

LEADERS = ("Dortmund", "Bayern Munich", "Leverkusen", "VfB Stuttgart", "Schalke 04", "Wolfsburg")  # Table 5.2
