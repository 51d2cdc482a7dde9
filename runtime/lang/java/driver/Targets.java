package vouchdriver;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the file, the host or the program that a value names, and reports a use of it. */
final class Targets {
    private static final Pattern IP_ADDRESS = Pattern.compile("[0-9.]+|.*:.*");
    private static final String TEMPORARY = System.getProperty("java.io.tmpdir") + "/";

    private Targets() {}

    /** The kind is "read", "write", "network", "process", or "lookup" for a host that may be given by its address. */
    static void report(String kind, Object target) {
        if (kind.equals("read") || kind.equals("write")) {
            reportFile(kind, target);
        } else if (kind.equals("process")) {
            Uses.add(kind, programOf(target));
        } else if (kind.equals("lookup")) {
            reportLookup((String) target);
        } else if (target instanceof URL) {
            reportUrl((URL) target);
        } else {
            Uses.add(kind, hostOf(target));
        }
    }

    private static void reportFile(String kind, Object file) {
        // A path of another file system is in memory, or in an archive whose opening has been reported.
        if (file == null || file instanceof Path && ((Path) file).getFileSystem() != FileSystems.getDefault()) {
            return;
        }
        String name = file instanceof File ? ((File) file).getPath() : file.toString();
        // The host ignores temporary files, which must not crowd out the others.
        if (!name.startsWith(TEMPORARY) || name.contains("..")) {
            Uses.add(kind, name);
        }
    }

    private static void reportLookup(String host) {
        if (host != null && !IP_ADDRESS.matcher(host).matches()) {
            Uses.addLookup(host);
        }
    }

    private static void reportUrl(URL url) {
        String protocol = url.getProtocol();
        boolean isResource = protocol.equals("jrt") || protocol.equals("jar") && url.getPath().startsWith("file:");
        if (protocol.equals("file")) {
            reportFile("read", url.getPath());
        } else if (!isResource && !UrlHandlers.intercepts(protocol)) {
            Uses.add("network", url.getHost() == null ? "" : url.getHost());
        }
    }

    private static String hostOf(Object address) {
        if (address instanceof String) {
            return (String) address;
        }
        if (address instanceof InetAddress) {
            return ((InetAddress) address).getHostAddress();
        }
        if (address instanceof InetSocketAddress) {
            return ((InetSocketAddress) address).getHostString();
        }
        return address instanceof URI ? hostOf(((URI) address).getHost()) : "";
    }

    private static String programOf(Object command) {
        if (command instanceof String) {
            return ((String) command).trim().split("\\s", 2)[0];
        }
        if (command instanceof String[] && ((String[]) command).length > 0) {
            return String.valueOf(((String[]) command)[0]);
        }
        List<String> words = command instanceof ProcessBuilder ? ((ProcessBuilder) command).command() : List.of();
        return words.isEmpty() ? "" : String.valueOf(words.get(0));
    }
}
