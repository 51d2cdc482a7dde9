package vouchdriver;

import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.net.spi.URLStreamHandlerProvider;

/**
 * Makes every http and https URL of a measured side open a connection to the host, whichever library opens it. The
 * driver's jar names it as a provider, which leaves the JVM's one factory of handlers to Tomcat and its like.
 */
public final class UrlHandlers extends URLStreamHandlerProvider {
    private static final int HTTP_PORT = 80;
    private static final int HTTPS_PORT = 443;

    /** The platform calls it. */
    public UrlHandlers() {}

    static boolean intercepts(String protocol) {
        return Boolean.getBoolean("vouch.isMeasured") && (protocol.equals("http") || protocol.equals("https"));
    }

    @Override
    public URLStreamHandler createURLStreamHandler(String protocol) {
        return intercepts(protocol) ? new Handler(protocol.equals("https")) : null;
    }

    private static final class Handler extends URLStreamHandler {
        private final boolean isSecure;

        Handler(boolean isSecure) {
            this.isSecure = isSecure;
        }

        @Override
        protected int getDefaultPort() {
            return isSecure ? HTTPS_PORT : HTTP_PORT;
        }

        @Override
        protected URLConnection openConnection(URL url) {
            return isSecure ? new ScriptedSecureConnection(url) : new ScriptedConnection(url);
        }

        @Override
        protected URLConnection openConnection(URL url, Proxy proxy) {
            return openConnection(url);
        }
    }
}
