public class Gcd {
    /** Returns the greatest common divisor of two positive integers. */
    public static long gcd(long a, long b) {
        if (a <= 0 || b <= 0) {
            throw new IllegalArgumentException("both must be positive");
        }
        while (b != 0) {
            long rest = a % b;
            a = b;
            b = rest;
        }
        return a;
    }
}
