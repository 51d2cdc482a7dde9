package vouchdriver;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.List;
import java.util.Map;

/** The connection of an http URL, which the host answers. */
final class ScriptedConnection extends HttpURLConnection {
    private final UrlExchange exchange = new UrlExchange(this);

    ScriptedConnection(URL url) {
        super(url);
    }

    /** Nothing happens until the response is asked for, since the body may still be written. */
    @Override
    public void connect() {}

    @Override
    public void disconnect() {}

    @Override
    public boolean usingProxy() {
        return false;
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return exchange.output();
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return exchange.input();
    }

    @Override
    public InputStream getErrorStream() {
        return exchange.errorInput();
    }

    @Override
    public Map<String, List<String>> getHeaderFields() {
        return exchange.headers();
    }

    @Override
    public String getHeaderField(String name) {
        return exchange.header(name);
    }

    @Override
    public String getHeaderField(int line) {
        return exchange.valueAt(line);
    }

    @Override
    public String getHeaderFieldKey(int line) {
        return exchange.nameAt(line);
    }
}
