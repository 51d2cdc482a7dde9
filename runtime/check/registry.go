package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A registry is where the user's own tool gets packages. It is read from their
// settings and never from the project's, and without any credentials.
type registry struct {
	url  string
	also []string // where the public one keeps its files
}

func setting(pattern string, files ...string) string {
	for _, file := range files {
		text, _ := os.ReadFile(file) // few of them exist
		if m := regexp.MustCompile(`(?m)^\s*` + pattern + `\s*[=:]\s*(\S+)`).FindSubmatch(text); m != nil {
			return string(m[1])
		}
	}
	return ""
}

func registryOf(kind Ecosystem) (r registry) {
	configured, public := "", ""
	switch dir, _ := os.UserConfigDir(); kind {
	case GoModules:
		configured, _, _ = strings.Cut(strings.ReplaceAll(goEnv("GOPROXY"), "|", ","), ",")
		public, r.also = "https://proxy.golang.org", []string{"sum.golang.org:443", "storage.googleapis.com:443"}
	case Pip:
		configured = cmp.Or(os.Getenv("PIP_INDEX_URL"), setting("index[-_]url", filepath.Join(dir, "pip/pip.conf"), inHome(".pip/pip.conf"), "/etc/pip.conf"))
		public, r.also = "https://pypi.org/simple", []string{"files.pythonhosted.org:443"}
	case NPM:
		configured, public = cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"), setting("registry", inHome(".npmrc"))), "https://registry.npmjs.org"
	case Maven:
		var settings struct {
			Mirror []string `xml:"mirrors>mirror>url"`
		}
		text, _ := os.ReadFile(inHome(".m2/settings.xml")) // most users have none
		_ = xml.Unmarshal(text, &settings)
		configured, public = strings.TrimSpace(append(settings.Mirror, "")[0]), "https://repo.maven.apache.org/maven2"
	}
	r.url = public
	if u, err := url.Parse(configured); err == nil && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		if r.url = u.String(); strings.TrimRight(r.url, "/") != public && kind == Pip {
			r.also = nil
		}
	}
	return r
}

// places returns what the proxy may reach, as host:port.
func (r registry) places() []string {
	u, _ := url.Parse(r.url) // it has parsed before
	return append([]string{net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))}, r.also...)
}

// mavenSettings sends Maven, which reads no proxy variables, through the proxy.
// What the user's own repository has, such as private artifacts, comes from there.
func (r registry) mavenSettings(proxyPort int) []byte {
	escape := func(text string) string {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(text)) // a Builder cannot fail
		return b.String()
	}
	proxies := ""
	for _, protocol := range []string{"http", "https"} {
		if proxyPort > 0 {
			proxies += fmt.Sprintf("<proxy><id>%s</id><protocol>%[1]s</protocol><host>127.0.0.1</host><port>%d</port></proxy>", protocol, proxyPort)
		}
	}
	own := "<id>own</id><url>" + escape((&url.URL{Scheme: "file", Path: inHome(".m2/repository")}).String()) + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases>"
	return fmt.Appendf(nil, `<settings><proxies>%s</proxies><mirrors><mirror><id>central</id><mirrorOf>*,!own</mirrorOf><url>%s</url></mirror></mirrors>
<profiles><profile><id>own</id><repositories><repository>%s</repository></repositories><pluginRepositories><pluginRepository>%[3]s</pluginRepository></pluginRepositories></profile></profiles>
<activeProfiles><activeProfile>own</activeProfile></activeProfiles></settings>`, proxies, escape(r.url), own)
}
