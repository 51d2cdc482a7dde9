package vouchdriver;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/**
 * A TCP socket on which this process listens. The operating system is asked for those, since a framework's code has
 * no probes, and a port that merely accepts connections may be another process's.
 */
final class Listener {
    private static final File DESCRIPTORS = new File("/proc/self/fd");
    private static final Path LOCAL_TABLE = Path.of("/proc/self/net/unix");

    /** A JVM uses IPv6 if the system has it, so that table comes first. */
    private static final List<String> TABLES = List.of("/proc/self/net/tcp6", "/proc/self/net/tcp");

    // The columns of those tables.
    private static final int LOCAL_ADDRESS = 1;
    private static final int STATE = 3;
    private static final int INODE = 9;

    /** The same column in the table of local sockets. */
    private static final int LOCAL_INODE = 6;

    private static final String LISTENING = "0A";
    private static final int HEX = 16;
    private static final int DIGITS_PER_WORD = 8;

    /** Where to connect to it. */
    final InetSocketAddress address;

    /** Its descriptor in /proc, and what that links to. Both are null on a system without /proc. */
    private final Path descriptor;

    private final String socket;

    private Listener(InetAddress host, int port, Path descriptor, String socket) {
        address = new InetSocketAddress(host.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : host, port);
        this.descriptor = descriptor;
        this.socket = socket;
    }

    static List<Listener> findAll() throws IOException {
        String[] numbers = DESCRIPTORS.list();
        return numbers == null ? askLsof() : readProc(numbers);
    }

    /** Reports whether the process still listens at this address. Asking lsof would take too long for each request. */
    boolean isOpen() throws IOException {
        if (descriptor == null || socket.equals(targetOf(descriptor))) {
            return true;
        }
        for (Listener other : findAll()) {
            if (other.address.equals(address)) {
                return true;
            }
        }
        return false;
    }

    private static List<Listener> readProc(String[] numbers) throws IOException {
        Map<String, Path> sockets = new HashMap<>();
        for (String number : numbers) {
            Path descriptor = new File(DESCRIPTORS, number).toPath();
            String target = targetOf(descriptor);
            if (target.startsWith("socket:")) {
                sockets.put(target, descriptor);
            }
        }
        // The kernel takes milliseconds to write a table for TCP, so one is read only for a socket that may be in it.
        // The JVM keeps a local socket for itself from the time that it first uses a channel.
        if (!sockets.isEmpty() && Files.exists(LOCAL_TABLE)) {
            for (String row : Files.readAllLines(LOCAL_TABLE, StandardCharsets.ISO_8859_1)) {
                List<String> columns = columnsOf(row);
                if (columns.size() > LOCAL_INODE) { // a path may have a line end in it
                    sockets.remove(socketName(columns.get(LOCAL_INODE)));
                }
            }
        }
        List<Listener> listeners = new ArrayList<>();
        for (String table : TABLES) {
            if (sockets.isEmpty() || !new File(table).exists()) {
                continue;
            }
            for (String row : Files.readAllLines(Path.of(table))) {
                List<String> columns = columnsOf(row);
                String socket = socketName(columns.get(INODE));
                Path descriptor = sockets.remove(socket);
                if (descriptor != null && columns.get(STATE).equals(LISTENING)) {
                    String[] parts = columns.get(LOCAL_ADDRESS).split(":");
                    int port = Integer.parseInt(parts[1], HEX);
                    listeners.add(new Listener(parseHost(parts[0]), port, descriptor, socket));
                }
            }
        }
        return listeners;
    }

    private static List<String> columnsOf(String row) {
        List<String> columns = new ArrayList<>();
        StringTokenizer words = new StringTokenizer(row);
        while (words.hasMoreTokens()) {
            columns.add(words.nextToken());
        }
        return columns;
    }

    /** Returns what the descriptor of a socket links to. */
    private static String socketName(String inode) {
        return "socket:[" + inode + "]";
    }

    /** Returns what a descriptor stands for, or "" if it has been closed. */
    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException e) {
            return "";
        }
    }

    /** The kernel prints an address as words of 32 bits in the machine's own byte order. */
    private static InetAddress parseHost(String digits) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(digits.length() / 2).order(ByteOrder.nativeOrder());
        for (int i = 0; i < digits.length(); i += DIGITS_PER_WORD) {
            bytes.putInt(Integer.parseUnsignedInt(digits, i, i + DIGITS_PER_WORD, HEX));
        }
        return InetAddress.getByAddress(bytes.array());
    }

    /** This is the way on macOS. For each socket, lsof prints a line such as "n*:8080" or "n[::1]:8080". */
    private static List<Listener> askLsof() throws IOException {
        String pid = String.valueOf(ProcessHandle.current().pid());
        Process lsof = new ProcessBuilder("lsof", "-nP", "-a", "-p", pid, "-iTCP", "-sTCP:LISTEN", "-Fn")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
        List<Listener> listeners = new ArrayList<>();
        for (String line : new String(lsof.getInputStream().readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
            if (line.startsWith("n")) {
                int colon = line.lastIndexOf(':');
                InetAddress host = InetAddress.getByName(line.substring(1, colon).replace("*", "0.0.0.0"));
                listeners.add(new Listener(host, Integer.parseInt(line.substring(colon + 1)), null, null));
            }
        }
        return listeners;
    }
}
