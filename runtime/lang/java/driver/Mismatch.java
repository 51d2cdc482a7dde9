package vouchdriver;

/** A value that a parameter cannot hold, so that the call is not made. */
final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The protocol's kind of error. */
    final String kind;

    private Mismatch(String kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    Mismatch(String message) {
        this("mismatch", message);
    }

    static Mismatch outOfRange(String number, Class<?> type) {
        return new Mismatch("range", number + " is out of range for " + type.getSimpleName());
    }
}
