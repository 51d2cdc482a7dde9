package vouchdriver;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;

/** The standard streams of the code under test. They are files, so it may read and print in any way. */
final class Streams {
    private final FileInputStream stdin = new FileInputStream(FileDescriptor.in);
    private final FileOutputStream stdout = new FileOutputStream(FileDescriptor.out);
    private final RandomAccessFile inputFile;
    private final RandomAccessFile outputFile;
    private final PrintStream out = new PrintStream(new BufferedOutputStream(stdout), true, StandardCharsets.UTF_8) {
        @Override
        public void close() {
            flush();
        }
    };

    private InputStream in;
    private boolean hasHadInput;

    /** Whether the output file may hold anything. At first it has what was printed while the side loaded. */
    private boolean hasOutput = true;

    Streams() throws IOException {
        inputFile = new RandomAccessFile(System.getenv("VOUCH_STDIN"), "rw");
        outputFile = new RandomAccessFile(System.getenv("VOUCH_STDOUT"), "rw");
    }

    /** Prepares the streams for an input, whose code may close or replace them without harm to the next. */
    void reset(byte[] input) throws IOException {
        // The last input may have left this thread interrupted, in which state using a channel closes it.
        Thread.interrupted();
        hasHadInput |= input.length > 0;
        if (hasHadInput) {
            inputFile.setLength(0);
            inputFile.write(input);
            stdin.getChannel().position(0);
        }
        if (hasOutput) {
            outputFile.setLength(0);
        }
        if (hasHadInput || System.in != in) {
            in = new BufferedInputStream(stdin) {
                @Override
                public void close() {}
            };
            System.setIn(in);
        }
        if (System.out != out) {
            System.setOut(out);
        }
    }

    /** Returns the first bytes that have been printed since the last reset. */
    byte[] printed(int limit) throws IOException {
        System.out.flush();
        out.flush();
        byte[] printed = new byte[(int) Math.min(outputFile.length(), limit)];
        hasOutput = printed.length > 0;
        if (hasOutput) {
            outputFile.seek(0);
            outputFile.readFully(printed);
        }
        return printed;
    }

    /** Empties the output file, so that the log of a service never reaches the limit on a file's size. */
    void dropOutput() throws IOException {
        if (outputFile.length() > 0) {
            outputFile.setLength(0);
        }
    }

    /** Reports whether the descriptors are still open. Code that makes its own streams of them can close them. */
    boolean areOpen() {
        return FileDescriptor.in.valid() && FileDescriptor.out.valid();
    }
}
