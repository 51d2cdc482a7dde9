package config

import (
	"cmp"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
)

// What is used with nothing but OPENAI_API_KEY.
const (
	openAIURL   = "https://api.openai.com/v1"
	openAIModel = "gpt-6.1-terra"
)

// An Endpoint is a model, where it is served, and the key that was set for that place.
type Endpoint struct {
	BaseURL, Model, Key string
	KeyName             string // the variable that holds the key, or would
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

// chosenModel is replaced whole, so that a key is never seen beside another endpoint.
var chosenModel atomic.Pointer[ModelVariables]

// SetModelVariables takes the place of those three variables in this process.
func SetModelVariables(v ModelVariables) { chosenModel.Store(&v) }

func modelVariables() ModelVariables {
	if chosen := chosenModel.Load(); chosen != nil {
		return *chosen
	}
	return ModelVariables{os.Getenv("VOUCH_BASE_URL"), os.Getenv("VOUCH_MODEL"), os.Getenv("VOUCH_API_KEY")}
}

// Endpoint returns the configured model. If BaseURL is empty, there is none.
func (s Settings) Endpoint() (Endpoint, error) {
	env := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	own := modelVariables()
	e := Endpoint{
		BaseURL: cmp.Or(strings.TrimSpace(own.BaseURL), s.Model.BaseURL),
		Model:   cmp.Or(strings.TrimSpace(own.Model), s.Model.Name),
		Key:     strings.TrimSpace(own.Key),
		KeyName: "VOUCH_API_KEY",
	}
	theirURL, theirKey := env("OPENAI_BASE_URL"), env("OPENAI_API_KEY")
	switch {
	case e.BaseURL == "" && e.Key != "":
		return e, ModelSetupf("VOUCH_API_KEY is set, but not the endpoint that it is for: set VOUCH_BASE_URL")
	case e.BaseURL == "" && theirURL == "" && theirKey == "":
		return e, nil
	case e.BaseURL == "":
		e.BaseURL, e.Model = cmp.Or(theirURL, openAIURL), cmp.Or(e.Model, openAIModel)
	}
	e.BaseURL = strings.TrimRight(e.BaseURL, "/")
	if e.Key == "" && e.BaseURL == strings.TrimRight(cmp.Or(theirURL, openAIURL), "/") {
		e.Key, e.KeyName = theirKey, "OPENAI_API_KEY"
	}
	switch {
	case !isURL(e.BaseURL):
		return e, ModelSetupf("the model's endpoint must begin with http:// or https://: mend VOUCH_BASE_URL or OPENAI_BASE_URL")
	case e.Model == "":
		return e, ModelSetupf("no model is named for %s: set VOUCH_MODEL", e.Host())
	}
	return e, nil
}
