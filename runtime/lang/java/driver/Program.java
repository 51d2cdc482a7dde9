package vouchdriver;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a side's main method. Each run loads its classes afresh, which resets them for far less than a JVM costs. */
final class Program {
    /** Room for threads that start while the others are being listed. */
    private static final int SPARE_THREADS = 8;

    /** The thread that first uses this class, which waits while a program runs. */
    private static final Thread DRIVER = Thread.currentThread();

    private final URL[] classPath;
    private final List<String> classes;

    Program(URL[] classPath, List<String> classes) {
        this.classPath = classPath;
        this.classes = classes;
    }

    /** Returns why the program failed, or null if it did not. */
    Failure run(String[] argv) throws IOException, InterruptedException {
        try (URLClassLoader loader = new URLClassLoader(classPath, Program.class.getClassLoader())) {
            Method main = findMain(loader, classes);
            if (main == null) {
                return new Failure("unexpected", "", "there is no main method");
            }
            main.setAccessible(true);
            main.invoke(null, (Object) argv);
            joinThreads();
            return null;
        } catch (ReflectiveOperationException | LinkageError e) {
            return Failure.of(e);
        }
    }

    /** Returns the first main method that some classes have, or null. */
    static Method findMain(ClassLoader loader, List<String> classes) throws ClassNotFoundException {
        for (String name : classes) {
            for (Method method : Class.forName(name, false, loader).getDeclaredMethods()) {
                if (isMain(method)) {
                    return method;
                }
            }
        }
        return null;
    }

    private static boolean isMain(Method method) {
        return method.getName().equals("main")
            && Modifier.isStatic(method.getModifiers())
            && Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class});
    }

    /** Waits for the program's other threads, as the JVM does before it exits. */
    private static void joinThreads() throws InterruptedException {
        for (Thread thread : otherThreads()) {
            thread.join();
        }
    }

    /** Returns the threads that the code has started, and that would keep the JVM from exiting. */
    static List<Thread> otherThreads() {
        List<Thread> others = new ArrayList<>();
        Thread[] threads = new Thread[Thread.activeCount() + SPARE_THREADS];
        int count = Thread.enumerate(threads);
        for (Thread thread : Arrays.copyOf(threads, count)) {
            boolean isOurs = thread == Thread.currentThread() || thread == DRIVER || thread instanceof ProgramThread;
            if (!isOurs && !thread.isDaemon()) {
                others.add(thread);
            }
        }
        return others;
    }
}
