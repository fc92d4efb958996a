"""A chip designer's question, from start to end.

The chip's fields arrive two ticks late. How few input bits does it need, and how many p-bits may
update at once, to keep 99% of the cut that an ideal machine reaches in the same number of ticks?

    python examples/fewest_bits.py [PROBLEM ...] [--ticks 1000] [--out FOLDER]

With --out the work can be stopped and resumed, and the folder gets the tables and a report.
"""

import argparse
from pathlib import Path

import tickbit as tb

DELAY, LOSS = 2, 0.01


def design(problems, ticks, c, bits, out, seed=1):
    """The design with the fewest bits and the one with the highest rate, or None for each."""
    shared = {"i0": "linear", "ticks": ticks}

    # 1. The yardstick: the ideal machine at its own best c, on each problem.
    ideal = tb.sweep(problems, c, **shared, seed=seed, out=out and out / "ideal")
    cuts = ideal.table.groupby("problem")["objective"].max().to_dict()
    for name, cut in cuts.items():
        print(f"The ideal machine cuts {cut:,.1f} on {name}.")

    # 2. The real chip, at every number of bits and every c.
    shared |= {"delay": DELAY, "loss": LOSS, "reference": cuts}
    chip = tb.sweep(problems, c, **shared, input_bits=bits, seed=seed, out=out and out / "chip")
    print(f"\nThe cheapest designs that lose at most {LOSS:.0%} with a delay of {DELAY} ticks:")
    print(chip.cheapest()[["input_bits", "c", "p", "loss", "loss_high"]].to_string(index=False))
    if out:
        print(f"Curves and a heat map: {tb.write_report(chip, out / 'chip.html')}")

    # 3. A design may have passed by luck. Try them in order on many new chips, and take the
    # first whose whole 95% interval passes.
    def confirmed(order):
        for each in chip.losses().query("loss <= @LOSS").sort_values(order).itertuples():
            check = tb.sweep(
                problems, each.c, **shared, input_bits=each.input_bits, replicas=512, seed=seed + 1
            )
            if (found := check.losses().iloc[0]).loss_high <= LOSS:
                return found
        return None

    return {
        "The fewest bits": confirmed(["input_bits", "c"]),
        "The highest update rate": confirmed(["c", "input_bits"]),
    }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", default=["demo"], help="Max-Cut graphs")
    parser.add_argument("--ticks", type=int, default=1000)
    parser.add_argument("--c", default="1:12:0.25")
    parser.add_argument("--bits", default="1:8")
    parser.add_argument("--out", type=Path)
    answers = design(**vars(parser.parse_args(arguments)))
    print("\nConfirmed on 512 new chips:")
    for aim, found in answers.items():
        if found is None:
            print(f"{aim}: no design is good enough. Allow more ticks, more bits or a larger c.")
        else:
            print(
                f"{aim}: {found.input_bits} input bit(s), updating {found.p:.1%} of the p-bits "
                f"a tick (c = {found.c:g}), keep {1 - found.loss:.2%} of the cut."
            )
    return answers


if __name__ == "__main__":
    main()
