"""Writes the synthetic trades.csv and markets.csv into the current folder."""

import csv
import datetime
import math
import random

START = datetime.date(2025, 1, 1)
COLLECTED = START + datetime.timedelta(days=365)
MARKETS = 3000
# How much each strategy knows that the price does not, and its noise, both in log-odds.
STRATEGIES = {"weather": (0.9, 0.2), "news": (0.0, 0.7), "momentum": (0.0, 0.4)}


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def main() -> None:
    draw = random.Random(1)
    trades: list[list[object]] = [["time", "ticker", "strategy", "p_yes", "price", "contracts"]]
    markets: list[list[object]] = [["ticker", "closes", "result"]]
    for number in range(MARKETS):
        strategy = draw.choice(list(STRATEGIES))
        insight, noise = STRATEGIES[strategy]
        day = START + datetime.timedelta(days=365 * number // MARKETS)
        closes = day + datetime.timedelta(days=draw.randint(1, 14))
        public = draw.gauss(0, 1)
        truth = public + draw.gauss(0, insight)
        # The price is the mean of the true chance over what it does not know, nearly.
        price = chance(public / math.sqrt(1 + math.pi * insight**2 / 8))
        forecast = chance(truth + draw.gauss(0, noise))
        result = "yes" if draw.random() < chance(truth) else "no"
        ticker, size = f"M{number}", draw.randint(1, 50)
        trades.append([day, ticker, strategy, round(forecast, 2), round(100 * price), size])
        markets.append([ticker, closes, result if closes <= COLLECTED else ""])
    for name, rows in (("trades.csv", trades), ("markets.csv", markets)):
        with open(name, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
