package vouchdriver;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Why a call or a program gave no value, as one of the protocol's kinds of error. */
final class Failure {
    /** The classes that tell a caller nothing about an error. */
    private static final Set<Class<?>> PLAIN =
        Set.of(Throwable.class, Exception.class, RuntimeException.class, Error.class);

    private final String kind;
    private final String type;
    private final String message;
    private final List<String> also = new ArrayList<>();

    Failure(String kind, String type, String message) {
        this.kind = kind;
        this.type = type;
        this.message = message;
    }

    static Failure overBudget() {
        return new Failure("budget", "", "it takes too long");
    }

    static Failure of(Throwable thrown) {
        Throwable e = thrown;
        while (isWrapper(e) && e.getCause() != null) {
            e = e.getCause();
        }
        if (Meter.isOverBudget()) {
            return overBudget(); // whatever the code has made of the error
        }
        if (e instanceof Mismatch) {
            return new Failure(((Mismatch) e).kind, "", e.getMessage());
        }
        if (Callbacks.isScripted(e)) {
            return new Failure("raised", "CallbackError", "CallbackError");
        }
        String name = e.getClass().getSimpleName();
        String message = messageOf(e);
        // This is how Math.addExact and its like report what the probes notice in operators.
        Arithmetic.noteOverflow(e instanceof ArithmeticException && "long overflow".equals(message));
        Arithmetic.noteWrapped(e instanceof ArithmeticException && "integer overflow".equals(message));
        List<String> names = namesOf(e);
        String type = names.isEmpty() ? "" : names.remove(0);
        Failure failure = new Failure(kindOf(e), type, message == null ? name : name + ": " + message);
        failure.also.addAll(names);
        return failure;
    }

    /** Returns the names of the classes by which a caller can tell an error from others, the narrowest first. */
    private static List<String> namesOf(Throwable e) {
        List<String> names = new ArrayList<>();
        for (Class<?> c = e.getClass(); !PLAIN.contains(c); c = c.getSuperclass()) {
            if (canBeCaught(c)) {
                names.add(Project.nameOf(c));
            }
        }
        return names;
    }

    /** Reports whether a caller can name an error's class. One in the same package may name all but a private one. */
    static boolean canBeCaught(Class<?> type) {
        return !type.isAnonymousClass() && !type.isLocalClass() && !Modifier.isPrivate(type.getModifiers());
    }

    /** Returns the mismatch for an object that a call needs, and that could not be made. */
    static Mismatch asMismatch(Throwable thrown, Class<?> wanted) {
        return new Mismatch(Project.nameOf(wanted) + " cannot be made: " + of(thrown).message);
    }

    /** Returns an error's message, without the JVM's account of where a null came from if that names a probe. */
    private static String messageOf(Throwable e) {
        String message;
        try {
            message = e.getMessage();
        } catch (Meter.OverBudget stopped) {
            return null; // the method is the code's own, and has used up the last steps
        }
        if (!(e instanceof NullPointerException) || message == null) {
            return message;
        }
        int account = message.indexOf(" because ");
        return account >= 0 && message.contains("vouchdriver.") ? message.substring(0, account) : message;
    }

    private static boolean isWrapper(Throwable e) {
        return e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError;
    }

    /** An error is raised on purpose if the code under test makes it, and not the JVM or its library. */
    private static String kindOf(Throwable e) {
        if (Project.has(e.getClass())) {
            return "raised";
        }
        if (e instanceof NullPointerException) {
            return "null";
        }
        StackTraceElement[] trace = e.getStackTrace();
        boolean isFromLibrary = trace.length == 0 || trace[0].getModuleName() != null;
        if (isFromLibrary && (e instanceof IllegalArgumentException || e instanceof DateTimeException)) {
            return "refused";
        }
        if (isAboutFile(isFromLibrary && e instanceof UncheckedIOException ? e.getCause() : e)) {
            return "refused";
        }
        return isFromJvm(e) || isFromLibrary || e instanceof IOException ? "unexpected" : "raised";
    }

    /** Reports whether the operating system has refused a use of a file, or the file's text cannot be decoded. */
    private static boolean isAboutFile(Throwable e) {
        if (!(e instanceof IOException)) {
            return false;
        }
        // Some errors, such as that for reading a folder, have no class of their own.
        StackTraceElement[] trace = e.getStackTrace();
        String origin = trace.length == 0 ? "" : trace[0].getClassName();
        return e instanceof FileSystemException
            || e instanceof FileNotFoundException
            || e instanceof CharacterCodingException
            || origin.endsWith("FileDispatcherImpl")
            || origin.equals("java.io.UnixFileSystem");
    }

    /** The JVM throws these from within the code's own methods, so their traces do not give them away. */
    private static boolean isFromJvm(Throwable e) {
        return e instanceof VirtualMachineError
            || e instanceof ArrayIndexOutOfBoundsException
            || e instanceof ClassCastException
            || e instanceof NegativeArraySizeException
            || e instanceof ArithmeticException && "/ by zero".equals(e.getMessage());
    }

    Map<String, Object> toJson() {
        return Json.object("kind", kind, "type", type, "also", also, "message", message);
    }
}
