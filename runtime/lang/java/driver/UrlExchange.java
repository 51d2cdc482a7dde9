package vouchdriver;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The request and the response of an HttpURLConnection, with the habits of the platform's own. The connections for
 * http and https need different base classes, so both leave their work to this one.
 */
final class UrlExchange {
    private final HttpURLConnection connection;

    private ByteArrayOutputStream requestBody;
    private Reply reply;
    private InputStream responseBody;

    /** Why there is no reply. A request is not sent twice. */
    private IOException failure;

    UrlExchange(HttpURLConnection connection) {
        this.connection = connection;
    }

    OutputStream output() throws IOException {
        if (!connection.getDoOutput()) {
            throw new ProtocolException("cannot write to a URLConnection if doOutput=false - call setDoOutput(true)");
        }
        if (reply != null) {
            throw new ProtocolException("Cannot write output after reading input.");
        }
        if (connection.getRequestMethod().equals("GET")) {
            connection.setRequestMethod("POST");
        }
        if (requestBody == null) {
            requestBody = new ByteArrayOutputStream();
        }
        return requestBody;
    }

    /** Sends the request, unless that has been done. */
    private Reply reply() throws IOException {
        if (reply == null && failure == null) {
            try {
                send();
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return reply;
    }

    private void send() throws IOException {
        String method = connection.getRequestMethod();
        if (requestBody != null && !method.equals("PUT") && connection.getRequestProperty("Content-Type") == null) {
            connection.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
        }
        Map<String, List<String>> headers = new LinkedHashMap<>();
        for (Map.Entry<String, List<String>> header : connection.getRequestProperties().entrySet()) {
            headers.put(header.getKey(), inOrderAdded(header.getKey(), header.getValue()));
        }
        byte[] body = requestBody == null ? new byte[0] : requestBody.toByteArray();
        reply = Reply.to(method, connection.getURL().toExternalForm(), headers, body);
        responseBody = new ByteArrayInputStream(method.equals("HEAD") ? new byte[0] : reply.body);
    }

    /** Before Java 18, a header's values are listed from the last to the first. */
    private List<String> inOrderAdded(String name, List<String> values) {
        List<String> ordered = new ArrayList<>(values);
        String last = connection.getRequestProperty(name);
        if (last != null && last.equals(ordered.get(0))) {
            Collections.reverse(ordered);
        }
        return ordered;
    }

    InputStream input() throws IOException {
        int status = reply().status;
        if (status == HttpURLConnection.HTTP_NOT_FOUND || status == HttpURLConnection.HTTP_GONE) {
            throw new FileNotFoundException(connection.getURL().toString());
        }
        if (status >= HttpURLConnection.HTTP_BAD_REQUEST) {
            throw new IOException("Server returned HTTP response code: " + status + " for URL: " + connection.getURL());
        }
        return responseBody;
    }

    InputStream errorInput() {
        boolean hasError = reply != null && reply.status >= HttpURLConnection.HTTP_BAD_REQUEST;
        return hasError && reply.body.length > 0 ? responseBody : null;
    }

    /** Returns the response's headers, which are empty if the request fails. */
    Map<String, List<String>> headers() {
        try {
            return reply().headers;
        } catch (IOException e) {
            return Map.of();
        }
    }

    String header(String name) {
        List<String> values = name == null ? null : headers().get(name);
        return values == null ? null : values.get(0);
    }

    /** Returns the name on a line of the response, or null. Line 0 has the status, and no name. */
    String nameAt(int line) {
        List<String> names = new ArrayList<>(headers().keySet());
        return line < 1 || line > names.size() ? null : names.get(line - 1);
    }

    /** Returns the value on a line of the response, or null. The base class finds the status code in line 0. */
    String valueAt(int line) {
        if (line != 0) {
            return header(nameAt(line));
        }
        return headers().isEmpty() ? null : "HTTP/1.1 " + reply.status + " ";
    }
}
