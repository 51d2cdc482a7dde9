package vouchdriver;

import java.util.BitSet;

/** Notes the lines of the original that are reached, and stops an input that takes too many steps. */
public final class Meter {
    private static final long QUICK_STEPS = 10_000_000;
    private static final BitSet REACHED = new BitSet();
    private static long steps;
    private static long heaviest;
    private static long limit = Long.MAX_VALUE;

    private Meter() {}

    /** An input that takes too long to be worth comparing. */
    static final class OverBudget extends Error {
        private static final long serialVersionUID = 1;
    }

    /** Is called before each statement. A line is reported at once, because a program may exit at any point. */
    public static void hit(int line) {
        if (!REACHED.get(line)) {
            REACHED.set(line);
            Driver.reply(Wire.object("lines", Wire.of(line)));
        }
        if (++steps > limit) {
            throw new OverBudget();
        }
    }

    static void start(boolean quick) {
        if (limit == Long.MAX_VALUE) {
            heaviest = Math.max(heaviest, steps);
        }
        steps = 0;
        limit = quick ? Math.max(QUICK_STEPS, 3 * heaviest) : Long.MAX_VALUE;
    }
}
