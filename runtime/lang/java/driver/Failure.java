package vouchdriver;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;

/** Why a call or a program gave no value, as one of the protocol's kinds of error. */
final class Failure {
    private static final String BUDGET = "budget";

    private final String kind;
    private final String type;
    private final String message;

    Failure(String kind, String type, String message) {
        this.kind = kind;
        this.type = type;
        this.message = message;
    }

    static Failure of(Throwable thrown) {
        Throwable e = thrown;
        while (isWrapper(e) && e.getCause() != null) {
            e = e.getCause();
        }
        if (e instanceof Meter.OverBudget) {
            return new Failure(BUDGET, "", "it takes too long");
        }
        if (e instanceof Mismatch) {
            return new Failure(((Mismatch) e).kind, "", e.getMessage());
        }
        String type = e.getClass().getSimpleName();
        String message = e.getMessage() == null ? type : type + ": " + e.getMessage();
        return new Failure(kindOf(e), type, message);
    }

    private static boolean isWrapper(Throwable e) {
        return e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError;
    }

    /** An error is raised on purpose if the code under test makes it, and not the JVM or its library. */
    private static String kindOf(Throwable e) {
        if (e instanceof NullPointerException) {
            return "null";
        }
        StackTraceElement[] trace = e.getStackTrace();
        boolean isFromLibrary = trace.length == 0 || trace[0].getModuleName() != null;
        return isFromJvm(e) || isFromLibrary || e instanceof IOException ? "unexpected" : "raised";
    }

    /** The JVM throws these from within the code's own methods, so their traces do not give them away. */
    private static boolean isFromJvm(Throwable e) {
        return e instanceof VirtualMachineError
            || e instanceof ArrayIndexOutOfBoundsException
            || e instanceof ClassCastException
            || e instanceof NegativeArraySizeException
            || e instanceof ArithmeticException && "/ by zero".equals(e.getMessage());
    }

    boolean isOverBudget() {
        return kind.equals(BUDGET);
    }

    Map<String, Object> toJson() {
        return Json.object("kind", kind, "type", type, "message", message);
    }
}
