package vouchdriver;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Makes Spring get its HttpClient from {@link HttpClients}, as RestClient and RestTemplateBuilder use one by default.
 *
 * <p>The platform has no hook for that, and a library has no source to put probes in. So each of its classes that
 * makes a client is copied among the side's own, which come first on the class path. In the copy, the constants that
 * name HttpClient's static methods have another class. No instruction changes. See section 4.4 of the JVM's
 * specification for the format.
 */
final class LibraryPatches {
    /** Matches the classes that are worth a look, such as JdkClientHttpRequestFactory and JdkHttpClientBuilder. */
    private static final String CANDIDATE = "org/springframework/[\\w/]+/Jdk[\\w$]+\\.class";

    private static final Set<String> FACTORIES = Set.of("newBuilder", "newHttpClient");

    /** Where a class file has the number of its constants, which follow. */
    private static final int COUNT_OFFSET = 8;

    // The tags of constants.
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD = 10;

    /** The bytes that follow each tag. Those of UTF8 give the length of its text. */
    private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final ByteBuffer file;

    /** Where each constant begins, after its tag. */
    private final int[] offsets;

    private final List<Integer> methods = new ArrayList<>();
    private final int poolEnd;

    private LibraryPatches(byte[] bytes) {
        file = ByteBuffer.wrap(bytes);
        offsets = new int[file.getChar(COUNT_OFFSET)];
        int at = COUNT_OFFSET + 2;
        for (int index = 1; index < offsets.length; index++) {
            int tag = file.get(at++);
            offsets[index] = at;
            if (tag == METHOD) {
                methods.add(at);
            } else if (tag == LONG || tag == DOUBLE) {
                index++; // these count as two
            }
            at += SIZES[tag] + (tag == UTF8 ? file.getChar(at) : 0);
        }
        poolEnd = at;
    }

    /** Writes the changed classes of the jars on a class path to a folder. */
    static void write(String classPath, Path folder) throws IOException {
        for (String jar : classPath.split(":")) {
            if (Path.of(jar).getFileName().toString().startsWith("spring-")) {
                writeFrom(jar, folder);
            }
        }
    }

    private static void writeFrom(String jar, Path folder) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!entry.getName().contains("/Jdk") || !entry.getName().matches(CANDIDATE)) {
                    continue;
                }
                LibraryPatches patches = new LibraryPatches(zip.getInputStream(entry).readAllBytes());
                if (patches.redirectFactories()) {
                    Path copy = folder.resolve(entry.getName());
                    Files.createDirectories(copy.getParent());
                    Files.write(copy, patches.withNewConstants());
                }
            }
        }
    }

    /** Gives the methods that make a client the class that {@link #withNewConstants} adds, and reports if any did. */
    private boolean redirectFactories() {
        boolean isChanged = false;
        for (int method : methods) {
            String owner = nameOf(file.getChar(method));
            String name = nameOf(file.getChar(method + 2));
            if (owner.equals("java/net/http/HttpClient") && FACTORIES.contains(name)) {
                file.putChar(method, (char) (offsets.length + 1));
                isChanged = true;
            }
        }
        return isChanged;
    }

    /** Returns the name in a constant for a class, or in one for a name and a type. */
    private String nameOf(int index) {
        int text = offsets[file.getChar(offsets[index])];
        return new String(file.array(), text + 2, file.getChar(text), StandardCharsets.UTF_8);
    }

    /** Returns the class file with two more constants: the name of HttpClients, and the class of that name. */
    private byte[] withNewConstants() throws IOException {
        file.putChar(COUNT_OFFSET, (char) (offsets.length + 2));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(file.array(), 0, poolEnd);
        out.writeByte(UTF8);
        out.writeUTF("vouchdriver/HttpClients");
        out.writeByte(CLASS);
        out.writeShort(offsets.length);
        out.write(file.array(), poolEnd, file.capacity() - poolEnd);
        return bytes.toByteArray();
    }
}
