/**
 * The copy buttons on the screen that connects an agent.
 */

// Reloading would otherwise make another password.
history.replaceState( null, '' );

new ClipboardJS( '[data-copied]', {
	text: ( trigger ) => trigger.closest( 'details' ).querySelector( 'pre' ).textContent,
} ).on( 'success', ( { trigger } ) => {
	trigger.nextElementSibling.textContent = trigger.dataset.copied;
	wp.a11y.speak( trigger.dataset.copied );
} );
