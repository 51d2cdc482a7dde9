package model

// This file asks Ollama's own API for what its OpenAI-compatible one does not tell.

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"vouch/runtime/config"
)

// Suggested is the local model that users without one are told to get.
const Suggested = "qwen2.5-coder:7b"

const (
	ollamaDefaultHost   = "127.0.0.1"
	ollamaDefaultPort   = "11434"
	ollamaDefaultTag    = ":latest"
	ollamaDefaultWindow = 4096 // tokens
	// ollamaTemperature is sent if the settings have none. Ollama would sample at 1, which is too wild for code.
	ollamaTemperature = 0.2
	ollamaTimeout     = 2 * time.Second
)

// codingModels are parts of the names of Ollama's coding models, the best first.
var codingModels = []string{"qwen3-coder", "devstral", "gpt-oss", "qwen2.5-coder", "coder", "code"}

// findOllama returns the named model in the user's Ollama or, if name is empty, the best coding model there.
func findOllama(ctx context.Context, name string) (config.Endpoint, error) {
	baseURL := ollamaURL()
	installed, err := ollamaModels(ctx, baseURL)
	if err != nil {
		return config.Endpoint{}, config.ModelSetupf("no model is set up: set VOUCH_BASE_URL, VOUCH_MODEL and "+
			"VOUCH_API_KEY, or OPENAI_API_KEY, or start Ollama and run `ollama pull %s`", Suggested)
	}
	var model string
	if name == "" {
		model = bestCodingModel(installed)
	} else {
		model = modelNamed(installed, name)
	}
	if model == "" {
		return config.Endpoint{}, config.ModelSetupf("Ollama has no model to code with: run `ollama pull %s`",
			cmp.Or(name, Suggested))
	}
	return config.Endpoint{BaseURL: baseURL + "/v1", Model: model, KeyName: "VOUCH_API_KEY"}, nil
}

func bestCodingModel(installed []string) string {
	for _, part := range codingModels {
		for _, model := range installed {
			if strings.Contains(model, part) && !strings.Contains(model, "embed") {
				return model
			}
		}
	}
	return ""
}

func modelNamed(installed []string, name string) string {
	for _, model := range installed {
		if model == name || model == name+ollamaDefaultTag {
			return model
		}
	}
	return ""
}

// ollamaURL reads OLLAMA_HOST, whose scheme and port are optional.
func ollamaURL() string {
	host := cmp.Or(strings.TrimRight(os.Getenv("OLLAMA_HOST"), "/"), ollamaDefaultHost)
	if strings.Contains(host, "://") {
		return host
	}
	if (&url.URL{Host: host}).Port() == "" {
		host += ":" + ollamaDefaultPort
	}
	return "http://" + host
}

// ollamaModels returns the names of the installed models.
func ollamaModels(ctx context.Context, baseURL string) ([]string, error) {
	var tags struct{ Models []struct{ Name string } }
	if err := ollamaGet(ctx, baseURL+"/api/tags", &tags); err != nil {
		return nil, err
	}
	var names []string
	for _, model := range tags.Models {
		names = append(names, model.Name)
	}
	return names, nil
}

// ollamaWindow returns the context window, in tokens, with which Ollama has loaded the client's model.
func (c *Client) ollamaWindow(ctx context.Context) int {
	var loaded struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	// If this fails, or this version of Ollama does not report the window, the default is the best guess.
	_ = ollamaGet(ctx, strings.TrimSuffix(c.Endpoint.BaseURL, "/v1")+"/api/ps", &loaded)
	name := strings.TrimSuffix(c.Endpoint.Model, ollamaDefaultTag)
	for _, model := range loaded.Models {
		if strings.TrimSuffix(model.Name, ollamaDefaultTag) == name && model.Window > 0 {
			return model.Window
		}
	}
	return ollamaDefaultWindow
}

// ollamaGet decodes the JSON at a URL into result.
func ollamaGet(ctx context.Context, url string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, ollamaTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(result)
}
