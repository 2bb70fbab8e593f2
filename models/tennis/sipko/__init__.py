"""The methods of Michal Sipko, "Machine Learning for the Prediction of Professional Tennis Matches" (2015)."""
