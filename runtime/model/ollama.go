package model

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"

	"vouch/runtime/config"
)

// Suggested is the local model that users without one are told to get.
const Suggested = "qwen2.5-coder:7b"

// codingModels are parts of the names of Ollama's coding models, the best first.
var codingModels = []string{"qwen3-coder", "devstral", "gpt-oss", "qwen2.5-coder", "coder", "code"}

// findOllama returns the named model, or else a coding model, in the user's Ollama.
func findOllama(ctx context.Context, name string) (config.Endpoint, error) {
	base := ollamaURL()
	installed, err := ollamaModels(ctx, base)
	if err != nil {
		return config.Endpoint{}, config.ModelSetupf("no model is set up: set VOUCH_BASE_URL, VOUCH_MODEL and VOUCH_API_KEY, "+
			"or OPENAI_API_KEY, or start Ollama and run `ollama pull %s`", Suggested)
	}
	for _, part := range codingModels {
		for _, model := range installed {
			if model == name || model == name+":latest" || name == "" && strings.Contains(model, part) && !strings.Contains(model, "embed") {
				return config.Endpoint{BaseURL: base + "/v1", Model: model, KeyName: "VOUCH_API_KEY"}, nil
			}
		}
	}
	return config.Endpoint{}, config.ModelSetupf("Ollama has no model to code with: run `ollama pull %s`", cmp.Or(name, Suggested))
}

// ollamaURL reads OLLAMA_HOST, whose scheme and port are optional.
func ollamaURL() string {
	host := cmp.Or(strings.TrimRight(os.Getenv("OLLAMA_HOST"), "/"), "127.0.0.1")
	if strings.Contains(host, "://") {
		return host
	}
	if (&url.URL{Host: host}).Port() == "" {
		host += ":11434"
	}
	return "http://" + host
}

func ollamaModels(ctx context.Context, base string) (names []string, err error) {
	var tags struct{ Models []struct{ Name string } }
	err = getJSON(ctx, base+"/api/tags", &tags)
	for _, model := range tags.Models {
		names = append(names, model.Name)
	}
	return names, err
}
