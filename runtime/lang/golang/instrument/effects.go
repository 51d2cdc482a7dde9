package instrument

// This file lists the functions and methods through which code uses the world.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/compare/protocol"
)

// An effect is what is done about the references to a function.
type effect struct {
	kind protocol.UseKind
	// name is that of the use, unless argument gives it.
	name string
	// argument is the place of the parameter that names the use, counted from 1. Zero means none.
	argument int
	// wrapper, if set, begins the call of the driver that does all that is needed.
	wrapper string
}

func uses(kind protocol.UseKind, name string) effect {
	return effect{kind: kind, name: name}
}

func namedBy(kind protocol.UseKind, argument int) effect {
	return effect{kind: kind, argument: argument}
}

func wrappedBy(function string) effect {
	return effect{wrapper: function + "("}
}

// replaced is for a function that the driver has its own of, under the same name.
var replaced = effect{wrapper: "Instead("}

// onRealClock is for a method that takes a deadline, which the code has worked out from the driver's clock.
var onRealClock = wrappedBy("OnRealClock")

// probe returns the beginning of the call of the driver that goes around a reference to a function.
func (e effect) probe(function string) string {
	switch {
	case e == replaced:
		return e.wrapper + world + "." + function + ", "
	case e.wrapper != "":
		return e.wrapper
	case e.argument > 0:
		return fmt.Sprintf("WatchArgument(%q, %d, ", e.kind, e.argument-1)
	}
	return fmt.Sprintf("Watch(%q, %q, ", e.kind, e.name)
}

const (
	variable = protocol.UsesVariable
	read     = protocol.ReadsFile
	write    = protocol.WritesFile
	network  = protocol.UsesNetwork
	listen   = protocol.Listens
	process  = protocol.StartsOther
	database = protocol.UsesDatabase
)

// A rule gives an effect to some members of some packages. Both are lists with spaces between their items.
// A member is "Function", "Type.Method", or "Type.*" for all the methods. Paths leave out their major versions.
type rule struct {
	packages, members string
	effect            effect
}

const systemCalls = "syscall golang.org/x/sys/unix"

var rules = []rule{
	{"os " + systemCalls, "Getenv LookupEnv", namedBy(variable, 1)},
	{"os " + systemCalls, "Environ", uses(variable, "")},
	{"os " + systemCalls, "Setenv Unsetenv Clearenv ExpandEnv Chdir", replaced},
	{"os", "UserHomeDir UserConfigDir UserCacheDir", uses(variable, "HOME")},
	{"os", "UserConfigDir", uses(variable, "XDG_CONFIG_HOME")},
	{"os", "UserCacheDir", uses(variable, "XDG_CACHE_HOME")},
	{"os/user", "Current", wrappedBy("AtHome")},
	{"os/exec", "LookPath", uses(variable, "PATH")},
	{"github.com/mitchellh/go-homedir", "Dir Expand", uses(variable, "HOME")},
	{"github.com/kelseyhightower/envconfig", "Process MustProcess", uses(variable, "")},
	{"github.com/sethvargo/go-envconfig", "Process ProcessWith", uses(variable, "")},
	{"github.com/caarlos0/env", "Parse ParseWithOptions", uses(variable, "")},
	{"github.com/spf13/viper", "AutomaticEnv BindEnv Viper.AutomaticEnv Viper.BindEnv", uses(variable, "")},

	{"time", "Now Since Until Sleep After NewTimer", replaced},
	{"context", "WithTimeout WithDeadline", replaced},
	{"net crypto/tls", "Conn.SetDeadline Conn.SetReadDeadline Conn.SetWriteDeadline", onRealClock},
	{"net", "conn.SetDeadline conn.SetReadDeadline conn.SetWriteDeadline TCPListener.SetDeadline", onRealClock},
	{"net/http", "ResponseController.SetReadDeadline ResponseController.SetWriteDeadline", onRealClock},
	{systemCalls, "Gettimeofday Time ClockGettime", uses(protocol.UsesClock, "")},
	{"google.golang.org/protobuf/types/known/timestamppb", "Now", uses(protocol.UsesClock, "")},

	{"os io/ioutil", "Open ReadFile ReadDir Stat Lstat Readlink DirFS OpenRoot OpenInRoot", namedBy(read, 1)},
	{"os", "Root.Open Root.ReadFile Root.Stat Root.Lstat Root.Readlink Root.OpenRoot", namedBy(read, 1)},
	{"path/filepath", "Walk WalkDir Glob EvalSymlinks", namedBy(read, 1)},
	{"text/template html/template", "ParseFiles ParseGlob Template.ParseFiles Template.ParseGlob", namedBy(read, 1)},
	{"archive/zip", "OpenReader", namedBy(read, 1)},
	{"crypto/tls", "LoadX509KeyPair", namedBy(read, 1)},
	{"crypto/tls", "LoadX509KeyPair", namedBy(read, 2)},
	{"net/http", "ServeFile", namedBy(read, 3)},
	{systemCalls, "Stat Lstat Access Readlink Statfs", namedBy(read, 1)},
	{"github.com/BurntSushi/toml", "DecodeFile", namedBy(read, 1)},
	{"github.com/joho/godotenv", "Load Overload Read", namedBy(read, 1)},
	{"github.com/joho/godotenv", "Load Overload Read", uses(read, ".env")},
	{"github.com/spf13/viper", "SetConfigFile AddConfigPath Viper.SetConfigFile Viper.AddConfigPath", namedBy(read, 1)},
	{"github.com/spf13/afero", "NewOsFs", uses(write, ".")},
	{"os " + systemCalls, "Link", namedBy(read, 1)},
	{"os", "OpenFile Root.OpenFile", wrappedBy("WatchOpen")},
	{systemCalls, "Open", wrappedBy("WatchOpen")},
	{"os io/ioutil", "CreateTemp MkdirTemp TempFile", wrappedBy("WatchTemporary")},
	{"io/ioutil", "TempDir", wrappedBy("WatchTemporary")},
	{"os io/ioutil", "Create WriteFile Mkdir MkdirAll Remove RemoveAll Rename Truncate CopyFS", namedBy(write, 1)},
	{"os", "Chmod Chown Lchown Chtimes Root.Chmod Root.Chown Root.Chtimes Root.Rename", namedBy(write, 1)},
	{"os", "Root.Create Root.WriteFile Root.Mkdir Root.MkdirAll Root.Remove Root.RemoveAll", namedBy(write, 1)},
	{systemCalls, "Creat Mkdir Mkfifo Rmdir Unlink Rename Truncate Chmod Chown", namedBy(write, 1)},
	{"os " + systemCalls, "Rename Link Symlink Root.Rename Root.Link Root.Symlink", namedBy(write, 2)},

	// The requests of net/http are no use of the network: see transports.go.
	{"net crypto/tls net/rpc net/rpc/jsonrpc", "Dial DialTimeout DialHTTP Dialer.Dial", namedBy(network, 2)},
	{"net crypto/tls", "Dialer.DialContext DialWithDialer", namedBy(network, 3)},
	{"net", "DialTCP DialUDP DialIP DialUnix Resolver.* LookupSRV", uses(network, "")},
	{"net", "LookupHost LookupIP LookupAddr LookupCNAME LookupMX LookupNS LookupTXT", namedBy(network, 1)},
	{"net", "ResolveTCPAddr ResolveUDPAddr ResolveIPAddr", namedBy(network, 2)},
	{"net/smtp", "Dial SendMail", namedBy(network, 1)},
	{"log/syslog net/textproto", "New NewLogger Dial", uses(network, "")},
	{systemCalls, "Connect Sendto", uses(network, "")},
	{"google.golang.org/grpc", "Dial DialContext ClientConn.Invoke ClientConn.NewStream", uses(network, "")},
	{"golang.org/x/net/http2 github.com/quic-go/quic-go/http3", "Transport.RoundTrip", uses(network, "")},
	{"github.com/gorilla/websocket", "Dialer.*", uses(network, "")},
	{"golang.org/x/crypto/ssh golang.org/x/net/websocket github.com/coder/websocket", "Dial", uses(network, "")},
	{"github.com/valyala/fasthttp", "Do DoTimeout DoDeadline Get Post Client.* HostClient.*", uses(network, "")},

	{"net crypto/tls", "Listen ListenPacket ListenTCP ListenUDP ListenIP ListenUnix", uses(listen, "")},
	{"net", "ListenUnixgram ListenMulticastUDP ListenConfig.Listen ListenConfig.ListenPacket", uses(listen, "")},
	{"net/http github.com/valyala/fasthttp", "ListenAndServe ListenAndServeTLS", uses(listen, "")},
	{"net/http github.com/valyala/fasthttp", "Server.ListenAndServe Server.ListenAndServeTLS", uses(listen, "")},
	{"net/http/httptest", "NewServer NewTLSServer NewUnstartedServer", uses(listen, "")},
	{systemCalls, "Listen", uses(listen, "")},
	{"github.com/gin-gonic/gin", "Engine.Run Engine.RunTLS Engine.RunUnix", uses(listen, "")},
	{"github.com/labstack/echo", "Echo.Start Echo.StartTLS Echo.StartAutoTLS Echo.StartServer", uses(listen, "")},
	{"github.com/gofiber/fiber", "App.Listen App.ListenTLS", uses(listen, "")},

	// A command counts when it is made, because a dependency may be the one to run it.
	{"os/exec golang.org/x/sys/execabs", "Command", namedBy(process, 1)},
	{"os/exec golang.org/x/sys/execabs", "CommandContext", namedBy(process, 2)},
	{"os/exec", "Cmd.Run Cmd.Start Cmd.Output Cmd.CombinedOutput", uses(process, "")},
	{"os " + systemCalls, "StartProcess ForkExec Exec", namedBy(process, 1)},

	{"database/sql", "Open OpenDB DB.* Conn.* Tx.* Stmt.*", uses(database, "database/sql")},
}

// clients holds the packages whose functions and methods nearly all are uses. A path that ends in "/" stands for the
// packages directly in that folder, and one that ends in "/..." for all below it.
var clients = map[protocol.UseKind][]string{
	network: strings.Fields(`github.com/go-resty/resty resty.dev github.com/hashicorp/go-retryablehttp
		github.com/imroc/req github.com/parnurzeal/gorequest github.com/gocolly/colly
		github.com/aws/aws-sdk-go/service/ github.com/aws/aws-sdk-go/service/s3/s3manager
		github.com/aws/aws-sdk-go-v2/service/ github.com/aws/aws-sdk-go-v2/feature/s3/manager
		cloud.google.com/go/storage cloud.google.com/go/pubsub cloud.google.com/go/secretmanager/apiv1
		cloud.google.com/go/compute/metadata google.golang.org/api/ github.com/minio/minio-go
		github.com/Azure/azure-sdk-for-go/sdk/storage/... github.com/Azure/azure-sdk-for-go/sdk/messaging/...
		github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/... k8s.io/client-go/kubernetes/...
		github.com/docker/docker/client github.com/hashicorp/vault/api github.com/hashicorp/consul/api
		github.com/segmentio/kafka-go github.com/IBM/sarama github.com/Shopify/sarama github.com/twmb/franz-go/pkg/kgo
		github.com/confluentinc/confluent-kafka-go/kafka github.com/nats-io/nats.go github.com/nsqio/go-nsq
		github.com/rabbitmq/amqp091-go github.com/streadway/amqp github.com/eclipse/paho.mqtt.golang
		github.com/hibiken/asynq go.temporal.io/sdk/client github.com/slack-go/slack`),
	database: strings.Fields(`gorm.io/gorm github.com/jinzhu/gorm github.com/jmoiron/sqlx xorm.io/xorm
		github.com/uptrace/bun github.com/go-pg/pg entgo.io/ent/dialect/sql github.com/jackc/pgx
		github.com/jackc/pgx/pgxpool github.com/redis/go-redis github.com/go-redis/redis github.com/redis/rueidis
		github.com/gomodule/redigo/redis go.mongodb.org/mongo-driver/mongo github.com/gocql/gocql go.etcd.io/bbolt
		github.com/boltdb/bolt github.com/dgraph-io/badger github.com/syndtr/goleveldb/leveldb go.etcd.io/etcd/client
		github.com/cockroachdb/pebble github.com/elastic/go-elasticsearch github.com/bradfitz/gomemcache/memcache
		github.com/ClickHouse/clickhouse-go github.com/neo4j/neo4j-go-driver/neo4j cloud.google.com/go/firestore
		cloud.google.com/go/datastore cloud.google.com/go/spanner cloud.google.com/go/bigquery`),
}

var (
	// isHelper matches the names in a client's package that only set up or inspect a value.
	isHelper = regexp.MustCompile(`^(Error|String|GoString|Unwrap|Is|(Is|With|Parse|Marshal|Unmarshal)[A-Z]\w*)$`)
	// majorVersion matches an element of a path such as "/v2".
	majorVersion = regexp.MustCompile(`/v\d+\b`)
)

// A member is a function, or a method if it has a receiver.
type member struct{ pkg, receiver, name string }

var effectsByMember = sync.OnceValue(func() map[member][]effect {
	index := map[member][]effect{}
	for _, r := range rules {
		for pkg := range strings.FieldsSeq(r.packages) {
			for name := range strings.FieldsSeq(r.members) {
				key := member{pkg: pkg, name: name}
				if receiver, method, isMethod := strings.Cut(name, "."); isMethod {
					key = member{pkg: pkg, receiver: receiver, name: method}
				}
				index[key] = append(index[key], r.effect)
			}
		}
	}
	return index
})

// listedEffects returns the effects that the rules give to a member.
func listedEffects(m member) []effect {
	m.pkg = withoutVersion(m.pkg)
	allMethods := member{pkg: m.pkg, receiver: m.receiver, name: "*"}
	return slices.Concat(effectsByMember()[m], effectsByMember()[allMethods])
}

// effectsOf returns the effects of a member, which may be a client's.
func effectsOf(m member) []effect {
	pkg := withoutVersion(m.pkg)
	holdsIt := func(pattern string) bool { return matchesPackage(pattern, pkg) }
	switch {
	case !strings.Contains(pkg, ".") || isHelper.MatchString(m.name):
	case slices.ContainsFunc(clients[network], holdsIt):
		return []effect{uses(network, "")}
	case slices.ContainsFunc(clients[database], holdsIt):
		return []effect{uses(database, m.pkg)}
	}
	return listedEffects(m)
}

func withoutVersion(path string) string {
	if !strings.Contains(path, "/v") {
		return path
	}
	return majorVersion.ReplaceAllString(path, "")
}

func matchesPackage(pattern, path string) bool {
	if root, isTree := strings.CutSuffix(pattern, "/..."); isTree {
		return strings.HasPrefix(path+"/", root+"/")
	}
	name, isBelow := strings.CutPrefix(path, pattern)
	return path == pattern || isBelow && strings.HasSuffix(pattern, "/") && !strings.Contains(name, "/")
}
