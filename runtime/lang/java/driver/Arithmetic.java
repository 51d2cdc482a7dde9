package vouchdriver;

/**
 * Does the arithmetic of instrumented code, to notice overflow and to apply mutants. An operator is given as its
 * first character, so that '&lt;' is the left shift. Passing an operand converts it just as the operator would.
 */
public final class Arithmetic {
    private Arithmetic() {}

    /** Returns the operator that a mutant puts in place of another. */
    static char mutated(char operator) {
        switch (operator) {
            case '+':
                return '-';
            case '-':
                return '+';
            case '*':
                return '/';
            default:
                return '*';
        }
    }

    public static int ofInt(int left, char operator, int right, int mutant) {
        long exact;
        switch (mutant == Meter.mutant ? mutated(operator) : operator) {
            case '+':
                exact = (long) left + right;
                break;
            case '-':
                exact = (long) left - right;
                break;
            case '*':
                exact = (long) left * right;
                break;
            case '/':
                return left / right;
            case '%':
                return left % right;
            default:
                noteWrapped(left != 0 && right >= Integer.SIZE);
                exact = (long) left << (right & (Integer.SIZE - 1));
                break;
        }
        noteWrapped(exact != (int) exact);
        return (int) exact;
    }

    public static long ofLong(long left, char operator, long right, int mutant) {
        long result;
        switch (mutant == Meter.mutant ? mutated(operator) : operator) {
            case '+':
                result = left + right;
                noteOverflow(((left ^ result) & (right ^ result)) < 0);
                return result;
            case '-':
                result = left - right;
                noteOverflow(((left ^ right) & (left ^ result)) < 0);
                return result;
            case '*':
                result = left * right;
                noteOverflow(!fitsInt(left, right) && Math.multiplyHigh(left, right) != result >> (Long.SIZE - 1));
                return result;
            case '/':
                return left / right;
            case '%':
                return left % right;
            default:
                result = left << right;
                noteOverflow(result >> right != left || left != 0 && right >= Long.SIZE);
                return result;
        }
    }

    private static boolean fitsInt(long left, long right) {
        return left == (int) left && right == (int) right;
    }

    /** A double has so many more digits that rounding twice gives the same float as rounding once. */
    public static float ofFloat(float left, char operator, float right, int mutant) {
        return (float) ofDouble(left, operator, right, mutant);
    }

    public static double ofDouble(double left, char operator, double right, int mutant) {
        switch (mutant == Meter.mutant ? mutated(operator) : operator) {
            case '+':
                return left + right;
            case '-':
                return left - right;
            case '*':
                return left * right;
            case '/':
                return left / right;
            default:
                return left % right;
        }
    }

    /** Checks a compound assignment to an int, and returns its right operand, which a mutant negates. */
    public static long operandOfInt(int target, char operator, long right, int mutant) {
        long exact = ofLong(target, operator, right, Meter.NO_SITE);
        noteWrapped(exact != (int) exact);
        return mutant == Meter.mutant ? -right : right;
    }

    /** Checks a compound assignment to a long, and returns its right operand, which a mutant negates. */
    public static long operandOfLong(long target, char operator, long right, int mutant) {
        ofLong(target, operator, right, Meter.NO_SITE);
        return mutant == Meter.mutant ? -right : right;
    }

    /** Returns the value of an operation with one operand, such as ++, which has overflowed if it gave wrapped. */
    public static int checkInt(int value, int wrapped) {
        noteWrapped(value == wrapped);
        return value;
    }

    /** Is as {@link #checkInt}. */
    public static long checkLong(long value, long wrapped) {
        noteOverflow(value == wrapped);
        return value;
    }

    /** Notes that an int has overflowed, if it has. */
    static void noteWrapped(boolean hasWrapped) {
        if (hasWrapped) {
            Meter.tally.hasWrapped = true;
        }
    }

    /** Notes that a long has overflowed, if it has. */
    static void noteOverflow(boolean hasOverflowed) {
        if (hasOverflowed) {
            Meter.tally.hasOverflowed = true;
        }
    }
}
