package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// definition is a CustomResourceDefinition, and the file that it came from.
type definition struct {
	apiextensions.CustomResourceDefinitionSpec
	file string
}

func (d definition) kind(scheme *runtime.Scheme) (*Kind, error) {
	for _, v := range d.Versions {
		if !v.Storage {
			continue
		}
		gvk := schema.GroupVersionKind{Group: d.Group, Version: v.Name, Kind: d.Names.Kind}
		kind := kindIn(scheme, gvk)
		if kind == nil {
			return nil, fmt.Errorf("%s defines %s of %s, but the scheme lacks it or its list", d.file, gvk.Kind, gvk.GroupVersion())
		}
		kind.Resource, kind.Namespaced = d.Names.Plural, d.Scope == apiextensions.NamespaceScoped
		kind.HasStatus = v.Subresources != nil && v.Subresources.Status != nil
		return kind, nil
	}
	return nil, fmt.Errorf("%s marks no version of %s for storage", d.file, d.Names.Kind)
}

func readDefinitions(paths []string) (all []definition, err error) {
	for _, root := range paths {
		before := len(all)
		err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file)) {
				return err
			}
			found, err := definitionsIn(file)
			all = append(all, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(all) == before {
			return nil, fmt.Errorf("%s holds no CustomResourceDefinition in a .yaml, .yml or .json file", root)
		}
	}
	return all, nil
}

// definitionsIn passes over other manifests, and patches that name no kind, which kustomize keeps beside definitions.
func definitionsIn(file string) (found []definition, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var manifest apiextensions.CustomResourceDefinition
		switch err := decoder.Decode(&manifest); {
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file, err)
		case manifest.Kind == "CustomResourceDefinition" && manifest.Spec.Names.Kind != "":
			found = append(found, definition{manifest.Spec, file})
		}
	}
}
