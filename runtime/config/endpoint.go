package config

import (
	"cmp"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
)

// The endpoint and the model that are used if only OPENAI_API_KEY is set.
const (
	defaultOpenAIURL   = "https://api.openai.com/v1"
	defaultOpenAIModel = "gpt-6.1-terra"
)

// An Endpoint is a model, where it is served, and the key that was set for that server.
type Endpoint struct {
	BaseURL string
	Model   string
	Key     string
	KeyName string // the environment variable that holds the key, or that should be set if there is none
}

// String names the model and its host, and nothing secret.
func (e Endpoint) String() string { return e.Model + " at " + e.Host() }

// Host returns the host and port of the endpoint.
func (e Endpoint) Host() string {
	if u, err := url.Parse(e.BaseURL); err == nil {
		return u.Host
	}
	return ""
}

// ModelVariables are the values of VOUCH_BASE_URL, VOUCH_MODEL and VOUCH_API_KEY.
type ModelVariables struct {
	BaseURL string `json:"base_url"`
	Model   string `json:"model"`
	Key     string `json:"key"`
}

// overriddenVariables is replaced as a whole, so that a key is never paired with another endpoint than its own.
var overriddenVariables atomic.Pointer[ModelVariables]

// SetModelVariables overrides those three environment variables for this process.
func SetModelVariables(v ModelVariables) {
	overriddenVariables.Store(&v)
}

func modelVariables() ModelVariables {
	if overridden := overriddenVariables.Load(); overridden != nil {
		return *overridden
	}
	return ModelVariables{
		BaseURL: os.Getenv("VOUCH_BASE_URL"),
		Model:   os.Getenv("VOUCH_MODEL"),
		Key:     os.Getenv("VOUCH_API_KEY"),
	}
}

// Endpoint returns the configured model. If the result's BaseURL is empty, none is configured.
//
// The VOUCH_ variables come first, then the settings, then the OPENAI_ variables. A key is sent only to the endpoint
// that it was set for.
func (s Settings) Endpoint() (Endpoint, error) {
	variables := modelVariables()
	e := Endpoint{
		BaseURL: cmp.Or(strings.TrimSpace(variables.BaseURL), s.Model.BaseURL),
		Model:   cmp.Or(strings.TrimSpace(variables.Model), s.Model.Name),
		Key:     strings.TrimSpace(variables.Key),
		KeyName: "VOUCH_API_KEY",
	}
	openAIBaseURL := strings.TrimSpace(os.Getenv("OPENAI_BASE_URL"))
	openAIKey := strings.TrimSpace(os.Getenv("OPENAI_API_KEY"))
	openAIEndpoint := cmp.Or(openAIBaseURL, defaultOpenAIURL) // the one that openAIKey is for

	if e.BaseURL == "" {
		if e.Key != "" {
			return e, ModelSetupf("VOUCH_API_KEY is set, but not the endpoint that it is for: set VOUCH_BASE_URL")
		}
		if openAIBaseURL == "" && openAIKey == "" {
			return e, nil
		}
		e.BaseURL = openAIEndpoint
		e.Model = cmp.Or(e.Model, defaultOpenAIModel)
	}
	e.BaseURL = strings.TrimRight(e.BaseURL, "/")
	if e.Key == "" && e.BaseURL == strings.TrimRight(openAIEndpoint, "/") {
		e.Key = openAIKey
		e.KeyName = "OPENAI_API_KEY"
	}

	if !isURL(e.BaseURL) {
		return e, ModelSetupf("the model's endpoint must begin with http:// or https://: " +
			"correct VOUCH_BASE_URL or OPENAI_BASE_URL")
	}
	if e.Model == "" {
		return e, ModelSetupf("no model is named for %s: set VOUCH_MODEL", e.Host())
	}
	return e, nil
}
