package vouchdriver;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread on which a program's main method runs. A new JVM for each input that ends in {@code System.exit}
 * would cost far more than the input. So that call only never returns: as after a real exit, no finally block runs
 * and no buffer is flushed. Later inputs run on top of it, on the same stack, until that has grown too deep.
 */
public final class ProgramThread extends Thread {
    /** A thread that exits with so many frames is stopped for good. */
    private static final int MAX_FRAMES = 1000;
    /** After so many stopped threads, an exit is a real one. Each keeps its stack, which is large. */
    private static final int MAX_STOPPED = 10;

    private static int stopped;
    private static volatile boolean hasShutdownHook;
    /** The thread that waits for the next input within an exit, or null. */
    private static volatile ProgramThread waiting;

    private final Semaphore begun = new Semaphore(0);
    private final Semaphore ended = new Semaphore(0);
    private Program program;
    private String[] argv;
    private Failure failure;
    private Exception fault;
    private int status;
    private boolean hasExited;

    private ProgramThread() {
        super("main");
    }

    /** Returns the thread for the next input. */
    static ProgramThread next() {
        ProgramThread thread = waiting;
        if (thread == null) {
            thread = new ProgramThread();
            thread.start();
        }
        return thread;
    }

    /** Takes the place of {@link System#exit}. */
    public static void exit(int status) {
        Thread current = Thread.currentThread();
        boolean isAlone = current instanceof ProgramThread && Program.otherThreads().isEmpty();
        if (!isAlone || hasShutdownHook || stopped == MAX_STOPPED) {
            System.exit(status);
        }
        ProgramThread thread = (ProgramThread) current;
        thread.status = status & 0xff;
        thread.hasExited = true;
        boolean hasRoom = thread.getStackTrace().length < MAX_FRAMES;
        waiting = hasRoom ? thread : null;
        stopped += hasRoom ? 0 : 1;
        thread.ended.release();
        while (true) {
            if (hasRoom) {
                thread.run();
            } else {
                LockSupport.park();
            }
        }
    }

    /** Is given each shutdown hook that the code adds, which only a real exit runs. */
    public static Thread hook(Thread hook) {
        hasShutdownHook = true;
        return hook;
    }

    /** Waits for one input, and runs it. */
    @Override
    public void run() {
        begun.acquireUninterruptibly();
        Thread.interrupted(); // an earlier input may have set the flag
        try {
            failure = program.run(argv);
        } catch (IOException | InterruptedException | RuntimeException e) {
            fault = e;
        } catch (Error e) {
            failure = Failure.of(e); // from a static initializer; it must not reach the earlier inputs' frames
        } finally {
            ended.release();
        }
    }

    /** Runs a program, and returns why it failed, or null if it did not. */
    Failure runToEnd(Program program, String[] argv) throws IOException, InterruptedException {
        this.program = program;
        this.argv = argv;
        failure = null;
        status = 0;
        begun.release();
        ended.acquire();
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
