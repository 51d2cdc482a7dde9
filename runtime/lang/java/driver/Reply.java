package vouchdriver;

import java.net.ConnectException;
import java.net.URI;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The host's scripted response to an HTTP request that the code sends. */
final class Reply {
    final int status;
    final Map<String, List<String>> headers;
    final byte[] body;

    private Reply(Map<String, Object> answer) {
        status = Json.asInt(answer.get("status"));
        body = Base64.getDecoder().decode((String) answer.getOrDefault("body", ""));
        Map<String, List<String>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        byName.put("Content-Length", List.of(String.valueOf(body.length)));
        for (Map.Entry<String, Object> header : Json.asObject(answer.get("headers")).entrySet()) {
            byName.put(header.getKey(), List.of((String) header.getValue()));
        }
        headers = Collections.unmodifiableMap(byName);
    }

    /** Gives the host a request, and returns its reply. */
    static Reply to(String method, String url, Map<String, List<String>> headers, byte[] body) throws ConnectException {
        String sentUrl = url.split("#", 2)[0];
        String encoded = Base64.getEncoder().encodeToString(body);
        Object request = Json.object("method", method, "url", sentUrl, "headers", headers, "body", encoded);
        Map<String, Object> answer = Host.exchangeIfListening("send", request);
        if (answer == null) {
            // The side is loading, or the input has ended. Nobody answers, so this is no request that is compared.
            Uses.add("network", hostOf(sentUrl));
        }
        if (answer == null || Boolean.TRUE.equals(answer.get("fails"))) {
            throw new ConnectException("Connection refused");
        }
        return new Reply(answer);
    }

    private static String hostOf(String url) {
        try {
            String host = URI.create(url).getHost();
            return host == null ? "" : host;
        } catch (IllegalArgumentException e) {
            return ""; // a URL may have characters that a URI may not
        }
    }
}
