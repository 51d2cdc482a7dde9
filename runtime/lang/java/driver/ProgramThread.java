package vouchdriver;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread on which a program's main method runs. A new JVM for each input that ends in {@code System.exit}
 * would cost far more than the input. So that call stops this thread for good: as after a real exit, no
 * finally block runs and no buffer is flushed.
 */
public final class ProgramThread extends Thread {
    /** After so many stopped threads, an exit is a real one. Each keeps its stack, which is large. */
    private static final int MAX_STOPPED = 10;

    private static int stopped;
    private static volatile boolean hasShutdownHook;

    private final Program program;
    private final String[] argv;
    private final CountDownLatch done = new CountDownLatch(1);
    private Failure failure;
    private Exception fault;
    private int status;
    private volatile boolean hasExited;

    ProgramThread(Program program, String[] argv) {
        super("main");
        this.program = program;
        this.argv = argv;
    }

    /** Takes the place of {@link System#exit}. */
    public static void exit(int status) {
        Thread current = Thread.currentThread();
        boolean isAlone = current instanceof ProgramThread && Program.otherThreads().isEmpty();
        if (!isAlone || hasShutdownHook || stopped == MAX_STOPPED) {
            System.exit(status);
        }
        stopped++;
        ProgramThread thread = (ProgramThread) current;
        thread.status = status & 0xff;
        thread.hasExited = true;
        thread.done.countDown();
        while (true) {
            LockSupport.park();
        }
    }

    /** Is given each shutdown hook that the code adds, which only a real exit runs. */
    public static Thread hook(Thread hook) {
        hasShutdownHook = true;
        return hook;
    }

    @Override
    public void run() {
        try {
            failure = program.run(argv);
        } catch (IOException | InterruptedException | RuntimeException e) {
            fault = e;
        } finally {
            done.countDown();
        }
    }

    /** Runs the program, and returns why it failed, or null if it did not. */
    Failure runToEnd() throws IOException, InterruptedException {
        start();
        done.await();
        if (fault != null) {
            throw new IOException(fault);
        }
        if (!hasExited) {
            join();
        }
        return failure;
    }

    /** Returns the status with which the program has exited, or 0. */
    int status() {
        return status;
    }
}
