package osv

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"assay/internal/httpclient"
)

// DefaultAPI is OSV's own service.
const DefaultAPI = "https://api.osv.dev"

const (
	// batchSize is the most queries that the API takes at once.
	batchSize       = 1000
	maxPages        = 100
	retries         = 3
	parallelFetches = 8
	requestTimeout  = time.Minute
)

// api asks OSV, and remembers its answers for the next skill.
type api struct {
	base   string
	client *retryablehttp.Client
	// ids maps a query to its []string, and records an id to a func() (map[string]advisory, error).
	ids, records sync.Map
}

func newAPI(base string) *api {
	return &api{base: strings.TrimSuffix(base, "/"), client: httpclient.New(retries, requestTimeout)}
}

func (*api) caveat() string { return "" }

func (a *api) lookUp(queries []query) ([][]advisory, error) {
	unknown := slices.DeleteFunc(slices.Clone(queries), func(q query) bool {
		_, known := a.ids.Load(q)
		return known
	})
	for batch := range slices.Chunk(unknown, batchSize) {
		if err := a.queryBatch(batch); err != nil {
			return nil, err
		}
	}
	answers := make([][]advisory, len(queries))
	var group errgroup.Group
	group.SetLimit(parallelFetches)
	for i, q := range queries {
		known, _ := a.ids.Load(q)
		ids := known.([]string)
		answers[i] = make([]advisory, len(ids))
		for j, id := range ids {
			group.Go(func() error {
				byPackage, err := a.record(id)
				answers[i][j] = byPackage[q.Package.key()] // a withdrawn record leaves one that affects nothing
				return err
			})
		}
	}
	return answers, group.Wait()
}

// queryBatch learns the ids that answer each query. Each query is paged on its own.
func (a *api) queryBatch(batch []query) error {
	ids := make(map[query][]string, len(batch))
	for pending, page := batch, 0; len(pending) > 0; page++ {
		if page == maxPages {
			return fmt.Errorf("the answer for %s has more than %d pages", pending[0].Package.Name, maxPages)
		}
		var answer struct {
			Results []struct {
				Vulns []struct {
					ID string `json:"id"`
				} `json:"vulns"`
				NextPageToken string `json:"next_page_token"`
			} `json:"results"`
		}
		body, err := json.Marshal(map[string][]query{"queries": pending})
		if err != nil {
			return err
		}
		if err := a.call(http.MethodPost, "/v1/querybatch", body, &answer); err != nil {
			return err
		}
		if len(answer.Results) != len(pending) {
			return fmt.Errorf("the server gave %d results for %d queries", len(answer.Results), len(pending))
		}
		var next []query
		for i, result := range answer.Results {
			q := query{Package: pending[i].Package, Version: pending[i].Version}
			for _, vuln := range result.Vulns {
				ids[q] = append(ids[q], vuln.ID)
			}
			if q.PageToken = result.NextPageToken; q.PageToken != "" {
				next = append(next, q)
			}
		}
		pending = next
	}
	for _, q := range batch {
		a.ids.Store(q, ids[q])
	}
	return nil
}

func (a *api) record(id string) (map[string]advisory, error) {
	fetch, _ := a.records.LoadOrStore(id, sync.OnceValues(func() (map[string]advisory, error) {
		var r record
		err := a.call(http.MethodGet, "/v1/vulns/"+url.PathEscape(id), nil, &r)
		if err == nil && r.ID == "" {
			err = fmt.Errorf("the server gave an empty record for %s", id)
		}
		return r.advisories(), err
	}))
	return fetch.(func() (map[string]advisory, error))()
}

func (a *api) call(method, path string, body []byte, answer any) error {
	request, err := retryablehttp.NewRequest(method, a.base+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // the status says enough without it
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s answered %s %.300s", path, response.Status, gjson.GetBytes(reason, "message").Str)))
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxRecordBytes)).Decode(answer); err != nil {
		return fmt.Errorf("the answer from %s is not OSV's JSON: %w", path, err)
	}
	return nil
}
