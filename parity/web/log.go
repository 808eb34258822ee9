package web

import "runparity/adapters/view"

func (r *request) log() (*view.Document, error) { return nil, notFound("Not built yet", "") }
