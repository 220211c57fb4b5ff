"""Learn Littman's soccer with minimax-Q, and hold the result against the exact solution."""

import gtsolve as gt


def main(steps=1_000_000):
    soccer = gt.make("soccer")
    run = gt.learn(soccer, "minimax-q", steps=steps, seed=0)
    report = gt.evaluate(soccer, run.policy)
    print(run, report, sep="\n\n")

    face_off = (1, 1, 1, 0, 0)  # A has the ball, and B stands in the goal mouth
    print("\nIn the face-off, A plays")
    print("  learned:", run.policy.at(face_off)[0])
    print("  exact:  ", gt.solve(soccer).policy.at(face_off)[0])

    print("\nAgainst a random player:", gt.play(soccer, [run.policy, "random"], seed=0))
    return report


if __name__ == "__main__":
    main()
