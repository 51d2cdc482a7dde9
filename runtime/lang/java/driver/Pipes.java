package vouchdriver;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.Flushable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.Set;

/** The streams of text and bytes that are arguments and results. An object holds the writers of one input. */
final class Pipes {
    private static final int BUFFER_SIZE = 4096;

    /** The kind of what each class of reader gives. */
    private static final Map<String, String> READERS = Map.of(
        "java.lang.Readable", "string",
        "java.io.Reader", "string",
        "java.io.StringReader", "string",
        "java.io.BufferedReader", "string",
        "java.util.Scanner", "string",
        "java.io.InputStream", "bytes",
        "java.io.ByteArrayInputStream", "bytes",
        "java.io.BufferedInputStream", "bytes",
        "java.io.DataInputStream", "bytes",
        "java.io.DataInput", "bytes");

    private static final Set<String> WRITERS = Set.of("java.lang.Appendable", "java.io.Writer", "java.io.StringWriter",
        "java.io.PrintWriter", "java.io.BufferedWriter", "java.io.OutputStream", "java.io.ByteArrayOutputStream",
        "java.io.PrintStream", "java.io.BufferedOutputStream", "java.io.DataOutputStream", "java.io.DataOutput");

    /** What the code has been given to write to, and where that ends up for each. */
    private final List<Object> writers = new ArrayList<>();
    private final List<Object> sinks = new ArrayList<>();

    /** Returns "string" or "bytes" for a class of reader, and null for another class. */
    static String readerKind(Class<?> raw) {
        return READERS.get(raw.getName());
    }

    static boolean isWriter(Class<?> raw) {
        return WRITERS.contains(raw.getName());
    }

    /** Returns a reader of a string or bytes, or null if it is for text and the bytes are not UTF-8. */
    static Object newReader(Value value, Class<?> raw) {
        if (readerKind(raw).equals("bytes")) {
            InputStream in = new ByteArrayInputStream((byte[]) Scalars.decode(value, byte[].class));
            if (raw.isInstance(in)) {
                return in;
            }
            return raw == BufferedInputStream.class ? new BufferedInputStream(in) : new DataInputStream(in);
        }
        String text = value.is("string") ? value.text() : toText((byte[]) Scalars.decode(value, byte[].class));
        if (text == null) {
            return null;
        }
        if (raw == Scanner.class) {
            return new Scanner(text);
        }
        return raw == BufferedReader.class ? new BufferedReader(new StringReader(text)) : new StringReader(text);
    }

    private static String toText(byte[] bytes) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            return null;
        }
    }

    /** Returns a new writer of a class, or null if it is not one. */
    synchronized Object newWriter(Class<?> raw) {
        Object sink;
        if (raw == StringBuilder.class) {
            sink = new StringBuilder();
        } else if (!isWriter(raw)) {
            return null;
        } else if (raw == Appendable.class || Writer.class.isAssignableFrom(raw)) {
            sink = new StringWriter();
        } else {
            sink = new ByteArrayOutputStream();
        }
        Object writer = raw.isInstance(sink) ? sink : wrap(sink, raw);
        sinks.add(sink);
        writers.add(writer);
        return writer;
    }

    private static Object wrap(Object sink, Class<?> raw) {
        if (sink instanceof Writer) {
            return raw == PrintWriter.class ? new PrintWriter((Writer) sink) : new BufferedWriter((Writer) sink);
        }
        OutputStream out = (OutputStream) sink;
        if (raw == PrintStream.class) {
            return new PrintStream(out, true, StandardCharsets.UTF_8);
        }
        return raw == BufferedOutputStream.class ? new BufferedOutputStream(out) : new DataOutputStream(out);
    }

    /** Returns the first bytes that each writer holds. */
    synchronized List<byte[]> written(int limit) {
        List<byte[]> contents = new ArrayList<>();
        for (int i = 0; i < sinks.size(); i++) {
            flush(writers.get(i));
            Object sink = sinks.get(i);
            byte[] bytes = sink instanceof ByteArrayOutputStream
                ? ((ByteArrayOutputStream) sink).toByteArray()
                : sink.toString().getBytes(StandardCharsets.UTF_8);
            contents.add(Arrays.copyOf(bytes, Math.min(bytes.length, limit)));
        }
        return contents;
    }

    private static void flush(Object writer) {
        try {
            if (writer instanceof Flushable) {
                ((Flushable) writer).flush();
            }
        } catch (IOException e) {
            // The code has closed it, which has flushed it.
        }
    }

    /** Returns the String or the bytes that a stream has left, up to a limit, and null for another value. */
    static Object read(Object value, int limit) throws IOException {
        if (value instanceof InputStream) {
            return ((InputStream) value).readNBytes(limit);
        }
        if (value instanceof Reader) {
            return readText((Reader) value, limit);
        }
        if (value instanceof Scanner) {
            String rest = ((Scanner) value).findWithinHorizon("(?s).+", limit);
            return rest == null ? "" : rest;
        }
        return null;
    }

    private static String readText(Reader reader, int limit) throws IOException {
        StringBuilder text = new StringBuilder();
        char[] buffer = new char[BUFFER_SIZE];
        for (int count = 0; count >= 0 && text.length() < limit; count = reader.read(buffer)) {
            text.append(buffer, 0, count);
        }
        return text.toString();
    }
}
