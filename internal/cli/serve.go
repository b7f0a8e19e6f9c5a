package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/failure"
	"assay/internal/web"
	"assay/internal/web/upload"
)

func init() { register(newServeCommand) }

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		GroupID: groupSetUp,
		Short:   "Check skills in a web page, and through a JSON API",
		Long: `Serve a page that checks a skill as you type, a JSON API, and badges. Nothing in
a skill is run, and no upload is kept. The server has no login: put it behind a
proxy that has one before you let other machines reach it.`,
		Example: `  assay serve
  curl --data-binary @skill.zip http://127.0.0.1:7390/api/check
  assay serve --listen :8080 --allow-host skills.example.com --forge https://github.com`,
		Args: cobra.NoArgs,
	}
	config, flags := web.Config{}, cmd.Flags()
	listen := flags.String("listen", "127.0.0.1:7390", "the `address` to listen on; port 0 picks a free one")
	flags.StringSliceVar(&config.Hosts, "allow-host", nil, "a host `name` to answer to, besides localhost and IP addresses")
	forge := flags.String("forge", "", "the `URL` of the one forge that badges fetch from (default: no badges)")
	maxUpload := flags.Uint16("max-upload", upload.DefaultLimit>>20, "the largest request, in `MiB`")
	flags.DurationVar(&config.Timeout, "timeout", 30*time.Second, "the longest that a request may take")
	flags.IntVar(&config.Workers, "workers", runtime.GOMAXPROCS(0), "how many checks run at once")
	shareEvidence := flags.Bool("share-evidence", false, "show this machine's trials and measurements to other machines too")
	loadPolicy := policyFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if config.MaxUpload = int64(*maxUpload) << 20; config.MaxUpload == 0 || config.Timeout <= 0 || config.Workers < 1 {
			return errors.New("--max-upload, --timeout and --workers must be above zero")
		}
		if config.Forge, err = parseForge(*forge); err != nil {
			return err
		}
		options, err := checkOptions()
		if err != nil {
			return err
		}
		if options.Policy, err = loadPolicy(""); err != nil {
			return err
		}
		address, err := net.ResolveTCPAddr("tcp", *listen)
		if err != nil {
			return fmt.Errorf("--listen takes HOST:PORT: %w", err)
		}
		// Evidence names files and hosts of the operator's own.
		if private := address.IP.IsLoopback() && len(config.Hosts) == 0; !private && !*shareEvidence {
			options.Store = nil
		}
		options.Configs = nil
		config.Checker = upload.Checker{Options: options, Version: version()}
		return serve(cmd, address, config)
	}
	return cmd
}

func parseForge(forge string) (*url.URL, error) {
	if forge == "" {
		return nil, nil
	}
	address, err := url.Parse(forge)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("--forge takes a URL such as https://github.com")
	}
	return address, nil
}

func serve(cmd *cobra.Command, address *net.TCPAddr, config web.Config) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return failure.Infrastructure("%w; choose another address with --listen", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Serving on http://%s\n", listener.Addr())
	if !address.IP.IsLoopback() {
		printError(errors.New("warning: other machines can reach this server, and it has no login"))
	}
	return web.Serve(ctx, listener, config)
}
