package vouchdriver;

import com.sun.source.tree.Tree;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Puts probes on the paths that the code hands to the platform or a library. A method that
 * declares a File or a Path is taken to use it, and its name tells whether it reads or writes.
 */
final class FileProbes {
    private static final String FILE = "java.io.File";
    private static final String PATH = "java.nio.file.Path";

    /** The classes whose methods take paths only as names. */
    private static final Set<String> NAMING = Set.of(FILE, PATH, "java.nio.file.PathMatcher", "java.io.FileFilter",
        "java.io.FilenameFilter", "java.nio.file.SimpleFileVisitor", "java.lang.ProcessBuilder");

    /** The methods of those classes that do use their arguments. */
    private static final Set<String> NOT_NAMING =
        Set.of("renameTo", "createTempFile", "redirectInput", "redirectOutput", "redirectError");

    /** The classes whose constructors read the file that a first string names. */
    private static final Set<String> READERS = Set.of("java.io.FileInputStream", "java.io.FileReader",
        "java.io.RandomAccessFile", "java.util.zip.ZipFile", "java.util.jar.JarFile");

    /** The classes whose constructors write the file that their first argument names, be it a string or a File. */
    private static final Set<String> WRITERS = Set.of("java.io.FileOutputStream", "java.io.FileWriter",
        "java.io.PrintStream", "java.io.PrintWriter", "java.util.Formatter", "java.util.logging.FileHandler",
        "javax.xml.transform.stream.StreamResult", "javax.imageio.stream.FileImageOutputStream");

    /** The methods whose later arguments say whether the file is opened for writing. */
    private static final Set<String> OPENERS = Set.of("java.io.RandomAccessFile.new",
        "java.nio.file.Files.newByteChannel", "java.nio.channels.FileChannel.open",
        "java.nio.channels.AsynchronousFileChannel.open");

    /** Matches the names of methods that change a file, in the platform and in libraries such as Commons IO. */
    private static final Pattern WRITING = Pattern.compile("(write|append|save|store|dump|create|mkdir|touch|delete"
        + "|remove|clean|move|rename|force|set(Attribute|Last|Owner|Posix|Read|Writ|Exec)|redirect(Output|Error)).*"
        + "|(new|open).*(Writer|OutputStream)|as(Byte|Char)Sink|to");

    /** Matches the names of the methods of File and Path that look at the file itself. */
    private static final Pattern INSPECTING = Pattern.compile(
        "exists|is(File|Directory|Hidden)|can(Read|Write|Execute)|length|lastModified|list|listFiles|get.*Space"
        + "|toRealPath|register");

    private FileProbes() {}

    /** Reports whether the call has got a probe. */
    static boolean probe(Invocation call) {
        boolean isProbed = probeReceiver(call);
        if (NAMING.contains(call.owner) && !NOT_NAMING.contains(call.name)) {
            return isProbed;
        }
        for (int i = 0; i < call.parameters.size(); i++) {
            if (namesFile(call, i)) {
                probeArgument(call, i);
                isProbed = true;
            }
        }
        return isProbed;
    }

    private static boolean probeReceiver(Invocation call) {
        if (!call.owner.equals(FILE) && !call.owner.equals(PATH) || call.isStatic()) {
            return false;
        }
        if (INSPECTING.matcher(call.name).matches()) {
            call.reportReceiver("read");
        } else if (WRITING.matcher(call.name).matches()) {
            call.reportReceiver("write");
        } else {
            return false;
        }
        return true;
    }

    private static boolean namesFile(Invocation call, int index) {
        String type = call.parameters.get(index);
        if (type.equals(FILE) || type.equals(PATH)) {
            return true;
        }
        boolean opensByName = READERS.contains(call.owner) || WRITERS.contains(call.owner);
        return opensByName && call.name.equals(Invocation.NEW) && index == 0 && type.equals("java.lang.String");
    }

    private static void probeArgument(Invocation call, int index) {
        if (OPENERS.contains(call.fullName())) {
            call.reportArgument(index, "read");
            if (!opensOnlyToRead(call)) {
                call.reportArgument(index, "write");
            }
            return;
        }
        boolean isCopied = call.name.startsWith("copy") && index > 0;
        boolean isWritten = isCopied || WRITERS.contains(call.owner) || WRITING.matcher(call.name).matches();
        call.reportArgument(index, isWritten ? "write" : "read");
    }

    private static boolean opensOnlyToRead(Invocation call) {
        List<? extends Tree> arguments = call.writtenArguments();
        for (int i = 1; i < arguments.size(); i++) {
            Tree option = arguments.get(i);
            if (!"r".equals(call.unit.valueOf(option)) && !call.unit.text(option).matches("(\\w+\\.)*READ")) {
                return false;
            }
        }
        return true;
    }
}
