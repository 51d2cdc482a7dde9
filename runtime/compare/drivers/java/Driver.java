package vouchdriver;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Calls the methods of classes, or runs one as a program, as descriptor 3 asks.
 *
 * <p>Driver functions|program CLASS_PATH CLASS...
 */
public final class Driver {
    private static OutputStream replies;
    private static final List<Member> MEMBERS = new ArrayList<>();
    private static Object instance;

    private Driver() {}

    static synchronized void reply(Map<String, Object> message) {
        try {
            replies.write(Wire.write(new StringBuilder(), message).append('\n').toString().getBytes(StandardCharsets.US_ASCII));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException, InterruptedException {
        replies = new FileOutputStream("/dev/fd/4");
        List<URL> urls = new ArrayList<>();
        for (String entry : args[1].split(":")) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        URL[] classPath = urls.toArray(new URL[0]);
        List<String> classes = Arrays.asList(args).subList(2, args.length);
        boolean program = args[0].equals("program");
        List<Object> callables = new ArrayList<>();
        if (!program) {
            ClassLoader loader = new URLClassLoader(classPath, Driver.class.getClassLoader());
            for (String name : classes) {
                Api.describe(Class.forName(name, false, loader), MEMBERS, callables);
            }
        }
        reply(Wire.object("api", Wire.object("callables", callables)));
        try {
            serve(program, classPath, classes);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            reply(Wire.object("bug", e.toString()));
        }
    }

    /** Answers requests. What the code under test throws is an outcome, so what leaves here is our own failure. */
    private static void serve(boolean program, URL[] classPath, List<String> classes) throws IOException, InterruptedException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(new FileInputStream("/dev/fd/3"), StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            List<Object> request = Wire.parse(line);
            Object budget = request.remove(0);
            openStreams();
            Meter.start(budget.equals("quick"));
            List<Object> outcomes = program ? Wire.of(runProgram(classPath, classes, request)) : runCalls(request, budget.equals("render"));
            System.out.flush();
            reply(Wire.object("outcomes", outcomes));
        }
    }

    /** Gives each input streams of its own, which its code may close without harm to the next. */
    private static void openStreams() {
        System.setIn(new BufferedInputStream(new FileInputStream(FileDescriptor.in)) {
            @Override
            public void close() {}
        });
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true, StandardCharsets.UTF_8) {
            @Override
            public void close() {
                flush();
            }
        });
    }

    /** Loads the program afresh, which resets its static state for far less than a new JVM costs. */
    private static Object runProgram(URL[] classPath, List<String> classes, List<Object> argv) throws IOException, InterruptedException {
        try (URLClassLoader loader = new URLClassLoader(classPath, Driver.class.getClassLoader())) {
            for (String name : classes) {
                for (Method main : Class.forName(name, false, loader).getDeclaredMethods()) {
                    if (main.getName().equals("main") && Modifier.isStatic(main.getModifiers()) && main.getParameterCount() == 1) {
                        main.setAccessible(true);
                        main.invoke(null, (Object) argv.toArray(new String[0]));
                        joinThreads();
                        return Wire.object();
                    }
                }
            }
            return Wire.object("error", "there is no main method", "accident", true);
        } catch (ReflectiveOperationException | LinkageError e) {
            return failure(e);
        }
    }

    private static void joinThreads() throws InterruptedException {
        Thread[] threads = new Thread[Thread.activeCount() + 8];
        for (Thread thread : Arrays.copyOf(threads, Thread.enumerate(threads))) {
            if (thread != Thread.currentThread() && !thread.isDaemon()) {
                thread.join();
            }
        }
    }

    private static List<Object> runCalls(List<Object> calls, boolean render) {
        instance = null;
        List<Object> outcomes = new ArrayList<>();
        for (Object item : calls) {
            List<Object> call = Wire.list(item);
            Member member = MEMBERS.get(Integer.parseInt((String) call.get(0)));
            Map<String, Object> outcome = Wire.object();
            try {
                call(member, call.subList(2, call.size()), render, outcome);
            } catch (Decoder.Unfit e) {
                outcome.put("unfit", e.getMessage());
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                outcome.putAll(failure(e));
            }
            outcomes.add(outcome);
            if (member instanceof Constructor && instance == null) {
                break;
            }
        }
        return outcomes;
    }

    private static void call(Member member, List<Object> wires, boolean render, Map<String, Object> outcome) throws ReflectiveOperationException {
        Parameter[] params = member instanceof Field ? new Parameter[0] : ((Executable) member).getParameters();
        Object[] args = new Object[params.length];
        List<Object> before = new ArrayList<>();
        for (int i = 0; i < args.length; i++) {
            args[i] = Decoder.decode(Wire.list(wires.get(i)), params[i].getParameterizedType());
            before.add(Encoder.encode(args[i], false));
        }
        if (render) {
            outcome.put("literals", Literals.arguments(args, params));
        }
        Object result = null;
        if (member instanceof Constructor) {
            instance = ((Constructor<?>) member).newInstance(args);
        } else {
            if (instance == null && !Modifier.isStatic(member.getModifiers())) {
                instance = Decoder.blank(member.getDeclaringClass());
            }
            result = member instanceof Field ? ((Field) member).get(instance) : ((Method) member).invoke(instance, args);
        }
        boolean isVoid = member instanceof Constructor || result != null && result == instance
            || member instanceof Method && ((Method) member).getReturnType() == void.class;
        if (render && !isVoid) {
            outcome.put("results", Wire.of(Literals.of(result, Object.class)));
        }
        outcome.put("value", Encoder.encode(isVoid ? null : result, true));
        outcome.put("void", isVoid);
        List<Object> after = new ArrayList<>();
        for (int i = 0; i < args.length; i++) {
            Object now = Encoder.encode(args[i], false);
            if (now.equals(before.get(i))) {
                after.add(Wire.of("absent"));
            } else {
                after.add(now);
                outcome.put("args", after);
            }
        }
    }

    /** An error is on purpose if the code under test makes it, and not the JVM or its library. */
    private static Map<String, Object> failure(Throwable thrown) {
        Throwable e = thrown;
        while ((e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError) && e.getCause() != null) {
            e = e.getCause();
        }
        if (e instanceof Meter.OverBudget) {
            return Wire.object("overBudget", true);
        }
        StackTraceElement[] trace = e.getStackTrace();
        boolean byJvm = e instanceof VirtualMachineError || e instanceof NullPointerException || e instanceof ArrayIndexOutOfBoundsException
            || e instanceof ClassCastException || e instanceof NegativeArraySizeException || "/ by zero".equals(e.getMessage());
        boolean accident = byJvm || trace.length == 0 || trace[0].getModuleName() != null || e instanceof IOException;
        String name = e.getClass().getSimpleName();
        return Wire.object("error", e.getMessage() == null ? name : name + ": " + e.getMessage(), "accident", accident);
    }
}
