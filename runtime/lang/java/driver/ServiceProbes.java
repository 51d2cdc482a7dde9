package vouchdriver;

import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.ElementKind;

/** Puts probes on the calls that reach the network, listen on a port, start a program or use a database. */
final class ServiceProbes {
    private static final String URL = "java.net.URL";
    private static final String HTTP_CLIENTS = " vouchdriver.HttpClients";

    /** The methods whose first argument says where they connect or send to. */
    private static final Set<String> CONNECTING = Set.of(
        "java.net.Socket.connect", "java.net.DatagramSocket.connect", "java.net.DatagramSocket.send",
        "java.net.MulticastSocket.send", "java.net.http.WebSocket.Builder.buildAsync",
        "javax.net.SocketFactory.createSocket",
        "javax.net.ssl.SSLSocketFactory.createSocket", "java.nio.channels.SocketChannel.open",
        "java.nio.channels.SocketChannel.connect", "java.nio.channels.AsynchronousSocketChannel.connect",
        "java.nio.channels.DatagramChannel.connect", "java.nio.channels.DatagramChannel.send");

    /** The methods that reach the address which their receiver holds. */
    private static final Set<String> REACHING = Set.of(
        "java.net.URL.openConnection", "java.net.URL.openStream", "java.net.URL.getContent",
        "java.net.InetAddress.isReachable", "java.net.InetAddress.getCanonicalHostName");

    /** The methods that look a host up, if their first argument is its name. */
    private static final Set<String> RESOLVING = Set.of(
        "java.net.InetAddress.getByName", "java.net.InetAddress.getAllByName", "java.net.InetSocketAddress.new");

    /** The methods that listen, if they are given any argument. */
    private static final Set<String> LISTENING = Set.of(
        "java.net.ServerSocket.new", "java.net.ServerSocket.bind", "javax.net.ServerSocketFactory.createServerSocket",
        "java.net.DatagramSocket.new", "java.net.DatagramSocket.bind", "java.net.MulticastSocket.new",
        "java.nio.channels.ServerSocketChannel.bind", "java.nio.channels.AsynchronousServerSocketChannel.bind",
        "java.nio.channels.DatagramChannel.bind", "java.nio.channels.NetworkChannel.bind",
        "com.sun.net.httpserver.HttpServer.create", "com.sun.net.httpserver.HttpServer.bind",
        "com.sun.net.httpserver.HttpsServer.create", "com.sun.net.httpserver.SimpleFileServer.createFileServer",
        "java.rmi.registry.LocateRegistry.createRegistry", "java.rmi.server.UnicastRemoteObject.exportObject");

    /** Matches the names of methods that fetch a URL which they are given, as those of Jackson and ImageIO do. */
    private static final Pattern FETCHING = Pattern.compile("(read|parse|load|copy|unmarshal|toString|toByteArray).*");

    private ServiceProbes() {}

    /** Reports whether the call has got a probe. */
    static boolean probe(Invocation call) {
        return probeHttpClient(call) || probeNetwork(call) || probeProcess(call) || probeLibrary(call);
    }

    private static boolean probeHttpClient(Invocation call) {
        switch (call.fullName()) {
            case "java.net.http.HttpClient.newBuilder":
            case "java.net.http.HttpClient.newHttpClient":
                call.redirect(HTTP_CLIENTS);
                return true;
            case "java.net.http.HttpClient.send":
            case "java.net.http.HttpClient.sendAsync":
                return call.wrapReceiver(HTTP_CLIENTS + ".scripted(");
            default:
                return false;
        }
    }

    private static boolean probeNetwork(Invocation call) {
        String name = call.fullName();
        boolean hasArguments = !call.parameters.isEmpty();
        boolean opensSocket = name.equals("java.net.Socket.new") && call.parameters.size() > 1;
        boolean fetches = call.takesFirst(URL) && !call.owner.startsWith("java.net.")
            && FETCHING.matcher(call.name).matches();
        if (opensSocket || fetches || CONNECTING.contains(name) && hasArguments) {
            call.reportArgument(0, "network");
        } else if (REACHING.contains(name)) {
            call.reportReceiver("network");
        } else if (RESOLVING.contains(name) && call.takesFirst("java.lang.String")) {
            call.reportArgument(0, "lookup");
        } else if (name.equals("java.net.InetAddress.getLocalHost")) {
            call.report("network", "");
        } else if (LISTENING.contains(name) && hasArguments) {
            call.report("listen", "");
        } else {
            return false;
        }
        return true;
    }

    private static boolean probeProcess(Invocation call) {
        switch (call.fullName()) {
            case "java.lang.ProcessBuilder.start":
                call.reportReceiver("process");
                return true;
            case "java.lang.ProcessBuilder.startPipeline":
            case "java.lang.Runtime.exec":
                call.reportArgument(0, "process");
                return true;
            default:
                return false;
        }
    }

    /** A library's errors and constants do nothing. */
    private static boolean probeLibrary(Invocation call) {
        String kind = Libraries.kindOf(call.fullName());
        boolean isEnum = call.declaring.getKind() == ElementKind.ENUM;
        if (kind == null || isEnum || call.unit.isSubtype(call.declaring.asType(), "java.lang.Throwable")) {
            return false;
        }
        if (Libraries.isScripted(call.fullName(), call.unit)) {
            return false;
        }
        call.report(kind, kind.equals("database") ? call.unit.packageOf(call.declaring) : "");
        return true;
    }
}
