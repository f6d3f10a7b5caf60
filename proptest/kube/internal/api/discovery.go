package api

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"
)

// serverVersion is the release of Kubernetes whose rules were read.
var serverVersion = version.Info{Major: "1", Minor: "32", GitVersion: "v1.32.0"}

// describe returns the discovery documents, by path.
func describe(kinds []*Kind) map[string]runtime.Object {
	typeOf := func(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
	groups := &metav1.APIGroupList{TypeMeta: typeOf("APIGroupList")}
	documents := map[string]runtime.Object{
		"/api":  &metav1.APIVersions{TypeMeta: typeOf("APIVersions"), Versions: []string{"v1"}},
		"/apis": groups,
	}
	for _, gv := range versionsOf(kinds) {
		list := &metav1.APIResourceList{TypeMeta: typeOf("APIResourceList"), GroupVersion: gv.String()}
		for _, kind := range kinds {
			if kind.GroupVersion() == gv {
				list.APIResources = append(list.APIResources, resourcesOf(kind)...)
			}
		}
		if gv.Group == "" {
			documents["/api/v1"] = list
			continue
		}
		documents["/apis/"+gv.String()] = list
		served := metav1.GroupVersionForDiscovery{GroupVersion: gv.String(), Version: gv.Version}
		if !slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == gv.Group }) {
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: gv.Group, PreferredVersion: served})
		}
		group := &groups.Groups[len(groups.Groups)-1]
		group.Versions = append(group.Versions, served)
	}
	return documents
}

func resourcesOf(kind *Kind) []metav1.APIResource {
	resource := func(name, of string, verbs ...string) metav1.APIResource {
		return metav1.APIResource{Name: kind.Resource + name, Kind: of, Namespaced: kind.Namespaced, Verbs: verbs}
	}
	all := []metav1.APIResource{resource("", kind.Kind, "create", "delete", "get", "list", "patch", "update", "watch")}
	if kind.HasStatus {
		all = append(all, resource("/status", kind.Kind, "get", "patch", "update"))
	}
	if kind.Is("Pod") {
		eviction := resource("/eviction", "Eviction", "create")
		eviction.Group, eviction.Version = "policy", "v1"
		all = append(all, eviction)
	}
	return all
}
