package vouchdriver;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;

/** Passes one request to a service over a new connection. archive.go looks for this class's name. */
final class RoundTrip {
    private static final int BUFFER_SIZE = 8192;

    private RoundTrip() {}

    /** Returns the first bytes of the response, of which there are none if the service has stopped listening. */
    static byte[] send(Listener listener, byte[] request, int limit) throws IOException {
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        if (!listener.isOpen()) {
            return response.toByteArray();
        }
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.setTcpNoDelay(true);
            socket.connect(listener.address);
            write(socket, request);
            InputStream in = socket.getInputStream();
            byte[] buffer = new byte[BUFFER_SIZE];
            while (response.size() < limit) {
                int count = in.read(buffer, 0, Math.min(buffer.length, limit - response.size()));
                if (count < 0) {
                    break;
                }
                response.write(buffer, 0, count);
            }
        } catch (SocketException e) {
            // The service has refused or reset the connection. What it has sent until then is its response.
        }
        return response.toByteArray();
    }

    private static void write(Socket socket, byte[] request) throws IOException {
        try {
            socket.getOutputStream().write(request);
        } catch (SocketException e) {
            // A server may answer and hang up before it has read the whole body.
        }
    }
}
