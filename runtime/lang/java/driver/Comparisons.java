package vouchdriver;

/**
 * Records what the comparisons of instrumented code are given.
 *
 * <p>An operator is replaced by a call. A method is still called by the code itself, with a probe around its
 * argument: {@code f().equals(x)} becomes {@code hold(f()).equals(against(held(), x, site))}. None of the code
 * runs between hold and held, and what another thread holds meanwhile changes only the report.
 */
public final class Comparisons {
    // A relation is the set of orderings for which it is true.
    static final int LESS = 1;
    static final int EQUAL = 2;
    static final int GREATER = 4;
    static final int UNORDERED = 8;

    private static final int ANY = LESS | EQUAL | GREATER | UNORDERED;

    private static Object held;
    private static long heldLong;
    private static double heldDouble;

    private Comparisons() {}

    /** Returns the relation that a mutant puts in place of another: the other boundary, or the opposite. */
    static int mutated(int relation) {
        boolean isEquality = relation == EQUAL || relation == (ANY ^ EQUAL);
        return relation ^ (isEquality ? ANY : EQUAL);
    }

    private static boolean holds(int relation, int ordering, int mutant) {
        return ((mutant == Meter.mutant ? mutated(relation) : relation) & ordering) != 0;
    }

    private static int order(long left, long right) {
        if (left == right) {
            return EQUAL;
        }
        return left < right ? LESS : GREATER;
    }

    public static boolean ofLong(long left, int relation, long right, int site, int mutant) {
        return holds(relation, order(left, versusLong(left, right, site)), mutant);
    }

    public static boolean ofChar(char left, int relation, char right, int site, int mutant) {
        Tally tally = Meter.tally;
        tally.addDistance(site, left - right);
        if (tally.wantsOperands(site)) {
            Operands.addPair(tally, site, left, right);
        }
        return holds(relation, order(left, right), mutant);
    }

    /** Differs from ofDouble in that an integer operand is rounded to a float. */
    public static boolean ofFloat(float left, int relation, float right, int site, int mutant) {
        return ofDouble(left, relation, right, site, mutant);
    }

    public static boolean ofDouble(double left, int relation, double right, int site, int mutant) {
        versusDouble(left, right, site);
        int ordering = UNORDERED;
        if (left < right) {
            ordering = LESS;
        } else if (left > right) {
            ordering = GREATER;
        } else if (left == right) {
            ordering = EQUAL;
        }
        return holds(relation, ordering, mutant);
    }

    /** Compares two references by identity. */
    public static boolean ofObject(Object left, int relation, Object right, int site, int mutant) {
        return holds(relation, left == against(left, right, site) ? EQUAL : UNORDERED, mutant);
    }

    /** Records a comparison of two integers, and returns the right one. */
    public static long versusLong(long left, long right, int site) {
        Tally tally = Meter.tally;
        long difference = left - right;
        boolean isExact = ((left ^ right) & (left ^ difference)) >= 0;
        tally.addDistance(site, isExact ? difference : (double) left - right);
        if (tally.wantsOperands(site)) {
            Operands.addPair(tally, site, left, right);
        }
        return right;
    }

    /** Records a comparison of two floats, and returns the right one. */
    public static double versusDouble(double left, double right, int site) {
        Tally tally = Meter.tally;
        tally.addDistance(site, left - right);
        if (tally.wantsOperands(site)) {
            Operands.addPair(tally, site, left, right);
        }
        return right;
    }

    public static <T> T hold(T receiver) {
        held = receiver;
        return receiver;
    }

    public static Object held() {
        Object receiver = held;
        held = null;
        return receiver;
    }

    public static long holdLong(long left) {
        heldLong = left;
        return left;
    }

    public static long heldLong() {
        return heldLong;
    }

    public static double holdDouble(double left) {
        heldDouble = left;
        return left;
    }

    public static double heldDouble() {
        return heldDouble;
    }

    /** Records a method's argument, which is compared with its receiver or looked up in it, and returns it. */
    public static <T> T against(Object receiver, T argument, int site) {
        Tally tally = Meter.tally;
        if (receiver instanceof Number && argument instanceof Number) {
            tally.addDistance(site, Operands.approximate(receiver) - Operands.approximate(argument));
        }
        if (tally.wantsOperands(site)) {
            Operands.addCall(tally, site, receiver, argument);
        }
        return argument;
    }

    public static char againstChar(Object receiver, char argument, int site) {
        against(receiver, argument, site);
        return argument;
    }

    public static int againstInt(Object receiver, int argument, int site) {
        against(receiver, argument, site);
        return argument;
    }

    public static long againstLong(Object receiver, long argument, int site) {
        against(receiver, argument, site);
        return argument;
    }

    /** Records what a switch is on, and returns it. The cases are a JSON list of the protocol's values. */
    public static <T> T select(T subject, String cases, int site) {
        Tally tally = Meter.tally;
        if (tally.wantsOperands(site)) {
            Operands.addSwitch(tally, site, subject, cases);
        }
        return subject;
    }

    public static char selectChar(char subject, String cases, int site) {
        if (Meter.tally.maxOperands > 0) {
            select(subject, cases, site);
        }
        return subject;
    }

    public static int selectInt(int subject, String cases, int site) {
        if (Meter.tally.maxOperands > 0) {
            select(subject, cases, site);
        }
        return subject;
    }
}
